package sheaf.hadoop;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentSkipListSet;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;

/**
 * Gives each task its own static fields, as a JVM of its own would. A task gets a class loader that
 * defines the job's classes afresh. Where it can, a loader's statics are put back and it serves the
 * next task, because new classes must be compiled again.
 */
final class JobClasses {
  final JobCode code;
  private final URLClassLoader shared;
  private final Set<String> withStatics = new ConcurrentSkipListSet<>();
  private final Deque<TaskLoader> idle = new ConcurrentLinkedDeque<>();
  private final Deque<TaskLoader> kept = new ConcurrentLinkedDeque<>();
  private volatile boolean mayReuse = true;
  private String whyShared = "";
  private final TaskLoader own;

  JobClasses(JobConf conf, List<URL> classPath, ClassLoader driver, Settings settings) {
    shared = new URLClassLoader(classPath.toArray(new URL[0]), driver);
    code = new JobCode(conf, shared);
    withStatics.addAll(code.named);
    if (settings.sharesStatics) {
      whyShared = "of --statics shared";
    } else if (!settings.keepsStaticsApart) {
      String key =
          conf.get(MRJobConfig.MAP_OUTPUT_KEY_CLASS, conf.get(MRJobConfig.OUTPUT_KEY_CLASS));
      Optional<String> change = new DriverChanges(this, shared).find(code.ofTasks, key);
      whyShared = change.map(what -> "the driver has " + what).orElse("");
    }
    own = keep();
  }

  /** For the committer, and the other calls that belong to no task. */
  ClassLoader ownLoader() {
    return own;
  }

  /**
   * Why the tasks use the driver's classes, and must run one at a time. It is empty if they do not.
   */
  String whyShared() {
    return whyShared;
  }

  /** A loader that serves until the job ends. */
  TaskLoader keep() {
    TaskLoader loader = new TaskLoader(this, shared);
    kept.add(loader);
    return loader;
  }

  TaskLoader acquire() {
    TaskLoader loader = idle.pollFirst();
    if (loader != null) {
      return loader;
    }
    loader = new TaskLoader(this, shared);
    if (mayReuse && whyShared.isEmpty() && !loader.saveStatics(withStatics)) {
      mayReuse = false;
      loader.discard();
      return acquire();
    }
    return loader;
  }

  void release(TaskLoader loader) {
    if (mayReuse && loader.restoreStatics(withStatics)) {
      idle.addFirst(loader);
    } else {
      loader.discard();
    }
  }

  void close() {
    idle.forEach(TaskLoader::discard);
    kept.forEach(TaskLoader::discard);
    try {
      shared.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void stopReusing() {
    mayReuse = false;
  }
}
