package sheaf.hadoop;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.security.cert.Certificate;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;

/**
 * Gives each task its own static fields, as a JVM of its own would. A task gets a class loader that
 * defines the job's classes afresh. Where it can, a loader's statics are put back and it serves the
 * next task, because new classes must be compiled again.
 */
final class JobClasses {
  /** A class that each task gets a copy of. */
  static final class ClassFile {
    final byte[] bytes;
    final ProtectionDomain domain;

    ClassFile(byte[] bytes, URL source) {
      this.bytes = bytes;
      domain = new ProtectionDomain(new CodeSource(source, (Certificate[]) null), null);
    }
  }

  private static final String CLASS_KEYS =
      "^(mapred|mapreduce|chain|mo)\\..*(class|mappers|formats|comparator)(\\.\\d+)?$";

  /** These find a job's classes by name through their own loader, or keep them in a static. */
  private static final Pattern WITH_THE_JOB =
      Pattern.compile(
          "org\\.apache\\.hadoop\\.(mapred.*\\.join\\.|io\\.serializer\\.JavaSerialization).*");

  private static final Pattern AVRO =
      Pattern.compile("org\\.apache\\.(avro|parquet\\.avro|hadoop\\.io\\.serializer\\.avro)\\..*");
  private static final ClassLoader HADOOP = Configuration.class.getClassLoader();

  private final URLClassLoader shared;

  /** The jars and directories on Hadoop's own class path that hold the job, with a package each. */
  private final Map<String, String> roots = new HashMap<>();

  private final Map<String, Optional<ClassFile>> files = new ConcurrentHashMap<>();
  private final Set<String> withStatics = new ConcurrentSkipListSet<>();
  private final Deque<TaskLoader> idle = new ConcurrentLinkedDeque<>();
  private final Deque<TaskLoader> kept = new ConcurrentLinkedDeque<>();
  private volatile boolean mayReuse = true;
  private boolean usesAvro;
  private String whyShared = "";
  private final TaskLoader own;

  JobClasses(JobConf conf, List<URL> classPath, ClassLoader driver, Settings settings) {
    shared = new URLClassLoader(classPath.toArray(new URL[0]), driver);
    Set<String> ofTasks = new TreeSet<>();
    conf.getValByRegex(CLASS_KEYS)
        .forEach(
            (key, names) -> {
              for (String name : isDefault(conf, key) ? new String[0] : names.split("[,;]")) {
                // A format makes the splits in the driver, and may keep them in a static.
                if (addRoot(name)) {
                  withStatics.add(name);
                  if (!key.contains("format")) {
                    ofTasks.add(name);
                  }
                }
              }
            });
    usesAvro = withStatics.stream().anyMatch(name -> codeOf(name).contains("org/apache/avro/"));
    if (settings.sharesStatics) {
      whyShared = "of --statics shared";
    } else if (!settings.keepsStaticsApart) {
      String key =
          conf.get(MRJobConfig.MAP_OUTPUT_KEY_CLASS, conf.get(MRJobConfig.OUTPUT_KEY_CLASS));
      Optional<String> change = new DriverChanges(this, shared).find(ofTasks, key);
      whyShared = change.map(what -> "the driver has " + what).orElse("");
    }
    own = keep();
  }

  private static boolean isDefault(JobConf conf, String key) {
    String[] sources = conf.getPropertySources(key);
    return sources != null && sources[0].endsWith("-default.xml");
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

  boolean isJobs(String name) {
    return find(name).isPresent();
  }

  /** The class file as text, in which the names that it uses can be searched for. */
  String codeOf(String name) {
    return find(name).map(file -> new String(file.bytes, ISO_8859_1)).orElse("");
  }

  /** Empty for a class that all tasks share. */
  Optional<ClassFile> find(String name) {
    return name.startsWith("java.") || !whyShared.isEmpty()
        ? Optional.empty()
        : files.computeIfAbsent(name, this::read);
  }

  private Optional<ClassFile> read(String name) {
    URL url = shared.getResource(resourceOf(name));
    if (url == null) {
      return Optional.empty();
    }
    String root = rootOf(url, name);
    boolean isJobs =
        roots.containsKey(root) && name.startsWith(roots.get(root))
            || WITH_THE_JOB.matcher(name).matches()
            || usesAvro && AVRO.matcher(name).matches();
    if (!isJobs && HADOOP.getResource(resourceOf(name)) != null) {
      return Optional.empty();
    }
    try (InputStream in = url.openStream()) {
      URL source = new URL(root.replaceFirst("^jar:(.*)!/$", "$1"));
      return Optional.of(new ClassFile(in.readAllBytes(), source));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns whether the name is that of one of the job's own classes. */
  private boolean addRoot(String name) {
    URL url = name.matches("[\\p{L}\\d_$.]+") ? shared.getResource(resourceOf(name)) : null;
    if (url == null || name.startsWith("java.")) {
      return false;
    }
    Set<String> hadoops = new HashSet<>();
    for (Class<?> type : List.of(Configuration.class, JobConf.class)) {
      hadoops.add(rootOf(HADOOP.getResource(resourceOf(type.getName())), type.getName()));
    }
    String root = rootOf(url, name);
    if (!hadoops.contains(root)) {
      roots.put(root, "");
    } else if (name.startsWith("org.apache.hadoop.")) {
      return false;
    } else {
      roots.put(root, name.replaceFirst("^([^.$]+(\\.[^.$]+)?).*", "$1")); // Hadoop is in this jar.
    }
    return true;
  }

  private static String resourceOf(String name) {
    return name.replace('.', '/') + ".class";
  }

  private static String rootOf(URL url, String name) {
    String root = url.toString();
    for (int depth = name.split("\\.").length; depth > 0; depth--) {
      root = root.substring(0, root.lastIndexOf('/'));
    }
    return root + "/";
  }
}
