package sheaf.hadoop;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.security.cert.Certificate;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;

/** Tells a job's own classes from those of Hadoop and the JDK, and holds their class files. */
final class JobCode {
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

  private final ClassLoader classPath;

  /** The jars and directories on Hadoop's own class path that hold the job, with a package each. */
  private final Map<String, String> roots = new HashMap<>();

  private final Map<String, Optional<ClassFile>> files = new ConcurrentHashMap<>();

  /** The job's own classes that its configuration names. */
  final Set<String> named = new TreeSet<>();

  /** The same without the formats, which run in the driver too. */
  final Set<String> ofTasks = new TreeSet<>();

  private boolean usesAvro;

  JobCode(JobConf conf, ClassLoader classPath) {
    this.classPath = classPath;
    conf.getValByRegex(CLASS_KEYS)
        .forEach(
            (key, names) -> {
              for (String name : isDefault(conf, key) ? new String[0] : names.split("[,;]")) {
                if (addRoot(name)) {
                  named.add(name);
                  if (!key.contains("format")) {
                    ofTasks.add(name);
                  }
                }
              }
            });
    usesAvro = named.stream().anyMatch(name -> textOf(name).contains("org/apache/avro/"));
  }

  boolean isJobs(String name) {
    return find(name).isPresent();
  }

  /** The class file as text, in which the names that it uses can be searched for. */
  String textOf(String name) {
    return find(name).map(file -> new String(file.bytes, ISO_8859_1)).orElse("");
  }

  /** Empty for a class that all tasks share. */
  Optional<ClassFile> find(String name) {
    return name.startsWith("java.") ? Optional.empty() : files.computeIfAbsent(name, this::read);
  }

  private static boolean isDefault(JobConf conf, String key) {
    String[] sources = conf.getPropertySources(key);
    return sources != null && sources[0].endsWith("-default.xml");
  }

  private Optional<ClassFile> read(String name) {
    URL url = classPath.getResource(resourceOf(name));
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
    URL url = name.matches("[\\p{L}\\d_$.]+") ? classPath.getResource(resourceOf(name)) : null;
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
