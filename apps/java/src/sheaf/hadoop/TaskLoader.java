package sheaf.hadoop;

import java.lang.reflect.Field;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.WritableFactories;
import org.apache.hadoop.util.ReflectionUtils;

/** Defines a job's classes for one task at a time. */
final class TaskLoader extends ClassLoader {
  /** Hadoop's tables of classes. They would keep each loader alive, with all its statics. */
  private static final Map<Class<?>, String> REGISTRIES =
      Map.of(
          WritableComparator.class, "comparators",
          WritableFactories.class, "CLASS_TO_FACTORY",
          ReflectionUtils.class, "CONSTRUCTOR_CACHE");

  static {
    registerAsParallelCapable();
  }

  private final JobClasses classes;
  private final List<Class<?>> defined = new CopyOnWriteArrayList<>();
  private final Statics statics = new Statics();
  private int inspected;

  TaskLoader(JobClasses classes, ClassLoader parent) {
    super(parent);
    this.classes = classes;
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    synchronized (getClassLoadingLock(name)) {
      Class<?> type = findLoadedClass(name);
      if (type != null) {
        return type;
      }
      Optional<JobCode.ClassFile> file =
          classes.whyShared().isEmpty() ? classes.code.find(name) : Optional.empty();
      if (file.isEmpty()) {
        return getParent().loadClass(name);
      }
      type = defineClass(name, file.get().bytes, 0, file.get().bytes.length, file.get().domain);
      defined.add(type);
      return type;
    }
  }

  /** Initializes these classes, before any task. Returns false if that state cannot be put back. */
  boolean saveStatics(Set<String> names) {
    Thread.currentThread().setContextClassLoader(this);
    try {
      for (String name : names) {
        loadClass(name);
      }
      while (inspected < defined.size()) {
        if (!statics.save(defined.get(inspected++))) {
          return false;
        }
      }
      return true;
    } catch (ReflectiveOperationException | LinkageError e) {
      return false; // If a task needs that class, it will fail and say why.
    }
  }

  /**
   * Returns whether the loader is as it was when it was saved. Classes that the task brought in
   * with state of their own are added to {@code names}, for the next loader to save.
   */
  boolean restoreStatics(Set<String> names) {
    try {
      boolean isFresh = statics.restore();
      // Looking at a class may load others, which is not worth following once one has state.
      for (int end = defined.size(); inspected < (isFresh ? defined.size() : end); ) {
        Class<?> type = defined.get(inspected++);
        boolean hasInitializer = classes.code.textOf(type.getName()).contains("<clinit>");
        if (hasInitializer && statics.hasVariables() && !type.isEnum() && !type.isSynthetic()) {
          // It may read or set them, so it must run just when a task needs it.
          classes.stopReusing();
          return false;
        }
        if (Statics.hasState(type)) {
          names.add(type.getName());
          isFresh = false;
        }
      }
      return isFresh;
    } catch (ReflectiveOperationException | LinkageError e) {
      return false;
    }
  }

  void discard() {
    for (Class<?> type : defined) {
      try {
        if (classes.code.textOf(type.getName()).contains("ThreadLocal")) {
          Statics.clearThreadLocals(type);
        }
      } catch (IllegalAccessException | LinkageError e) {
        continue; // A class that cannot be initialized holds nothing.
      }
    }
    REGISTRIES.forEach(
        (owner, name) -> {
          try {
            Field field = owner.getDeclaredField(name);
            field.setAccessible(true);
            defined.forEach(((Map<?, ?>) field.get(null))::remove);
          } catch (ReflectiveOperationException e) {
            return; // A release of Hadoop without that table has nothing to remove from it.
          }
        });
  }
}
