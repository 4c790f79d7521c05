package sheaf.hadoop;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableUtils;

/** The static fields of some classes as they were at first, for the kinds that can be put back. */
final class Statics {
  /** Classes whose objects no task can change in a way that shows in a result. */
  private static final Pattern CONSTANT =
      Pattern.compile(
          "java\\.lang\\.(String|Boolean|Character|Byte|Short|Integer|Long|Float|Double|Class)"
              + "|java\\.math\\.Big.*|java\\.time\\.[A-Z]\\w*|java\\.util\\.(Locale|regex\\.Pattern)"
              + "|sun\\.nio\\.cs\\..*|org\\.apache\\.hadoop\\.(fs\\.Path|io\\.NullWritable)"
              + "|(java\\.util\\.logging|org\\.slf4j|ch\\.qos\\.logback"
              + "|org\\.apache\\.(log4j|logging|commons\\.logging))\\..*");

  private static final Pattern PLAIN_WRITABLE =
      Pattern.compile(
          "org\\.apache\\.hadoop\\.io\\.(Text"
              + "|(Boolean|Bytes?|Short|V?Int|V?Long|Float|Double)Writable)");

  private static final int MOST_ARRAY_ITEMS = 1 << 18;

  private final List<Map.Entry<Field, Optional<Object>>> variables = new ArrayList<>();
  private final List<BooleanSupplier> contents = new ArrayList<>();

  /** Returns false if the class holds something that cannot be put back. */
  boolean save(Class<?> type) throws IllegalAccessException {
    for (Field field : fieldsOf(type)) {
      Object value = field.get(null);
      if (!isFinal(field)) {
        variables.add(Map.entry(field, Optional.ofNullable(value)));
      }
      if (!isConstant(value) && !saveContents(value)) {
        return false;
      }
    }
    return true;
  }

  /** Returns false if something has changed for good. */
  boolean restore() throws IllegalAccessException {
    for (Map.Entry<Field, Optional<Object>> variable : variables) {
      variable.getKey().set(null, variable.getValue().orElse(null));
    }
    return contents.stream().allMatch(BooleanSupplier::getAsBoolean);
  }

  static boolean hasState(Class<?> type) throws IllegalAccessException {
    for (Field field : fieldsOf(type)) {
      if (!isFinal(field) || !isConstant(field.get(null))) {
        return true;
      }
    }
    return false;
  }

  /** Whether a static field that is not final has been saved. */
  boolean hasVariables() {
    return !variables.isEmpty();
  }

  /**
   * A value in a static ThreadLocal would keep its class alive for as long as this thread lives.
   */
  static void clearThreadLocals(Class<?> type) throws IllegalAccessException {
    for (Field field : fieldsOf(type)) {
      if (ThreadLocal.class.isAssignableFrom(field.getType()) && field.get(null) != null) {
        ((ThreadLocal<?>) field.get(null)).remove();
      }
    }
  }

  private boolean saveContents(Object value) {
    if (PLAIN_WRITABLE.matcher(value.getClass().getName()).matches()) {
      byte[] bytes = WritableUtils.toByteArray((Writable) value);
      return contents.add(() -> readInto((Writable) value, bytes));
    }
    if (value.getClass().isArray() && value.getClass().getComponentType().isPrimitive()) {
      int length = Array.getLength(value);
      if (length > MOST_ARRAY_ITEMS) {
        return false;
      }
      Object copy = Array.newInstance(value.getClass().getComponentType(), length);
      System.arraycopy(value, 0, copy, 0, length);
      return contents.add(() -> Objects.deepEquals(value, copy));
    }
    if (!isContainer(value)) {
      return false;
    }
    List<Object> items = itemsOf(value);
    contents.add(() -> itemsOf(value).equals(items));
    return items.stream().allMatch(Statics::isConstant);
  }

  private static boolean readInto(Writable value, byte[] bytes) {
    try (DataInputBuffer in = new DataInputBuffer()) {
      in.reset(bytes, bytes.length);
      value.readFields(in);
      return true;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean isContainer(Object value) {
    if (value instanceof Collection || value instanceof Map) {
      return value.getClass().getName().startsWith("java.");
    }
    return value != null && value.getClass().isArray();
  }

  static List<Object> itemsOf(Object container) {
    List<Object> items = new ArrayList<>();
    if (container instanceof Map) {
      items.addAll(((Map<?, ?>) container).keySet());
      items.addAll(((Map<?, ?>) container).values());
    } else if (container instanceof Collection) {
      items.addAll((Collection<?>) container);
    } else {
      items.addAll(Arrays.asList((Object[]) container));
    }
    return items;
  }

  private static boolean isConstant(Object value) {
    if (value == null || CONSTANT.matcher(value.getClass().getName()).matches()) {
      return true;
    }
    for (Class<?> type = value.getClass();
        type != Object.class && type != Enum.class;
        type = type.getSuperclass()) {
      boolean isJobs = type.getClassLoader() instanceof TaskLoader && !type.isArray();
      if (!isJobs || !Arrays.stream(type.getDeclaredFields()).allMatch(Statics::holdsNoState)) {
        return false;
      }
    }
    return true;
  }

  private static boolean holdsNoState(Field field) {
    return Modifier.isStatic(field.getModifiers())
        || isFinal(field) && (field.getType().isPrimitive() || field.getType() == String.class);
  }

  static List<Field> fieldsOf(Class<?> type) {
    List<Field> fields = new ArrayList<>();
    for (Field field : type.getDeclaredFields()) {
      if (Modifier.isStatic(field.getModifiers()) && !field.isSynthetic()) {
        field.setAccessible(true);
        fields.add(field);
      }
    }
    return fields;
  }

  private static boolean isFinal(Field field) {
    return Modifier.isFinal(field.getModifiers());
  }
}
