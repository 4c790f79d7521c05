package sheaf.hadoop;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;

/**
 * Hadoop's local runner lets a driver pass data to its tasks in static fields, and such a job must
 * run as it does there. This compares the driver's classes with fresh copies, to find one.
 */
final class DriverChanges {
  private static final int MOST_DEPTH = 4;
  private static final int MOST_ITEMS = 100;
  private static final Pattern ADDRESS = Pattern.compile("@\\p{XDigit}+|\\$\\$Lambda.*");

  private final JobClasses classes;
  private final ClassLoader driver;
  private final ClassLoader fresh;

  DriverChanges(JobClasses classes, ClassLoader driver) {
    this.classes = classes;
    this.driver = driver;
    fresh = classes.keep();
  }

  /** Says what has changed that the tasks' classes may use. {@code key} may be null. */
  Optional<String> find(Set<String> taskClasses, String key) {
    try {
      Set<Class<?>> owners = new LinkedHashSet<>();
      StringBuilder code = new StringBuilder();
      for (String name : taskClasses) {
        Class<?> type = Class.forName(name, true, driver);
        for (; type != null && classes.code.isJobs(type.getName()); type = type.getSuperclass()) {
          code.append(classes.code.textOf(type.getName()));
          for (Class<?> owner = type; owner != null; owner = owner.getEnclosingClass()) {
            owners.add(owner);
          }
        }
      }
      for (Class<?> owner : owners) {
        for (Field field : Statics.fieldsOf(owner)) {
          if (mayUse(code, field) && hasChanged(field)) {
            return Optional.of("set the static field " + owner.getName() + "." + field.getName());
          }
        }
      }
      return key == null || comparatorOf(key, driver).equals(comparatorOf(key, fresh))
          ? Optional.empty()
          : Optional.of("defined a comparator for " + key);
    } catch (ReflectiveOperationException | LinkageError | RuntimeException e) {
      return Optional.empty(); // If a task needs that class, it will fail and say why.
    }
  }

  /** Whether the code names the field, or a static method that might read it. */
  private static boolean mayUse(StringBuilder code, Field field) {
    return code.indexOf(field.getName()) >= 0
        || Arrays.stream(field.getDeclaringClass().getDeclaredMethods())
            .filter(method -> Modifier.isStatic(method.getModifiers()))
            .anyMatch(method -> code.indexOf(constant(method.getName())) >= 0);
  }

  /** As a class file has it. */
  private static String constant(String name) {
    return "\1\0" + (char) name.length() + name;
  }

  private boolean hasChanged(Field field) throws ReflectiveOperationException {
    String first = outlineOf(field, fresh);
    if (first.equals(outlineOf(field, driver))) {
      return false;
    }
    // A field that starts from a clock or by chance differs between two fresh copies too.
    LockSupport.parkNanos(2_000_000);
    return first.equals(outlineOf(field, classes.keep()));
  }

  private String outlineOf(Field like, ClassLoader loader) throws ReflectiveOperationException {
    Class<?> owner = loader.loadClass(like.getDeclaringClass().getName());
    Field field = owner.getDeclaredField(like.getName());
    field.setAccessible(true);
    return outline(field.get(null), MOST_DEPTH);
  }

  /** As much of a value as can be compared across class loaders in a short time. */
  private String outline(Object value, int depth) throws IllegalAccessException {
    if (value == null || depth == 0) {
      return value == null ? "null" : "";
    }
    Class<?> type = value.getClass();
    if (type.isArray() && type.getComponentType().isPrimitive()) {
      return Integer.toString(Arrays.deepHashCode(new Object[] {value}));
    }
    List<Object> parts = partsOf(value);
    if (parts == null) {
      return ADDRESS.matcher(value.toString()).replaceAll("");
    }
    List<String> outlines = new ArrayList<>();
    for (int i = 0; i < parts.size() && parts.size() <= MOST_ITEMS; i++) {
      outlines.add(outline(parts.get(i), depth - 1));
    }
    if (value instanceof Set || value instanceof Map) {
      outlines.sort(null);
    }
    return parts.size() + ":" + outlines.hashCode();
  }

  /** Null for a value that its own text describes. */
  private List<Object> partsOf(Object value) throws IllegalAccessException {
    if (value instanceof Configuration) {
      return List.of(((Configuration) value).size());
    }
    if (value instanceof Map || value instanceof Collection || value instanceof Object[]) {
      return Statics.itemsOf(value);
    }
    if (value instanceof Enum || !classes.code.isJobs(value.getClass().getName())) {
      return null;
    }
    List<Object> parts = new ArrayList<>();
    for (Class<?> type = value.getClass();
        classes.code.isJobs(type.getName());
        type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers())) {
          field.setAccessible(true);
          parts.add(field.get(value));
        }
      }
    }
    return parts;
  }

  private static String comparatorOf(String key, ClassLoader loader) throws ClassNotFoundException {
    Class<?> type = loader.loadClass(key);
    return WritableComparable.class.isAssignableFrom(type)
        ? WritableComparator.get(type.asSubclass(WritableComparable.class)).getClass().getName()
        : "";
  }
}
