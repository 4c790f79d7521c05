package sheaf.hadoop;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URL;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.io.MD5Hash;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.util.StringUtils;

/**
 * The distributed cache. Local files stay where they are, others are fetched, and archives are
 * unpacked. While the job runs, each has a link in the working directory, where tasks expect it.
 */
final class CacheFiles {
  private final JobConf conf;
  private final Path directory;
  private final Map<String, Path> targets = new LinkedHashMap<>();
  private final List<Path> links = new ArrayList<>();
  private final List<URL> classPath = new ArrayList<>();
  private final Set<Path> seen = new HashSet<>();

  /** The file that each target was unpacked from, or else the target. */
  private final Map<Path, Path> sources = new HashMap<>();

  private boolean isClosed;
  private int copies;

  CacheFiles(JobConf conf, Path directory) throws IOException {
    this.conf = conf;
    this.directory = directory;
    if (conf.getJar() != null) {
      classPath.add(fetch(new org.apache.hadoop.fs.Path(conf.getJar())).toUri().toURL());
    }
    localize(MRJobConfig.CACHE_FILES, MRJobConfig.CLASSPATH_FILES, MRJobConfig.CACHE_LOCALFILES);
    localize(
        MRJobConfig.CACHE_ARCHIVES,
        MRJobConfig.CLASSPATH_ARCHIVES,
        MRJobConfig.CACHE_LOCALARCHIVES);
  }

  List<URL> classPath() {
    return classPath;
  }

  /** Makes the links that are missing, and returns all that it has made. */
  synchronized List<Path> link() throws IOException {
    for (Map.Entry<String, Path> target : targets.entrySet()) {
      Path link = Path.of(target.getKey());
      if (isClosed || seen.contains(link) && Files.exists(link)) {
        continue;
      }
      boolean isFirstTry = seen.add(link);
      try {
        links.add(Files.createSymbolicLink(link, target.getValue()));
      } catch (FileAlreadyExistsException e) {
        if (!Files.exists(link)
            || !isSame(link, target.getValue()) && !isSame(link, sources.get(target.getValue()))) {
          throw new IOException(
              String.format(
                  "tasks would find the wrong %s, because the working directory already has one"
                      + " that is not the cache file %s; run in another directory, or name the"
                      + " cache file with #NAME",
                  link, target.getValue()),
              e);
        }
      } catch (IOException e) {
        if (isFirstTry) {
          System.err.println("sheaf: warning: the working directory cannot hold a link: " + e);
        }
      }
    }
    return links;
  }

  synchronized void unlink() {
    links.forEach(link -> link.toFile().delete());
    links.clear();
    isClosed = true;
  }

  private boolean isSame(Path existing, Path target) throws IOException {
    return Files.isSameFile(existing, target)
        || Files.isRegularFile(existing)
            && Files.isRegularFile(target)
            && Files.size(existing) == Files.size(target)
            && digest(existing).equals(digest(target));
  }

  private static MD5Hash digest(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return MD5Hash.digest(in);
    }
  }

  private void localize(String urisKey, String classPathKey, String localKey) throws IOException {
    Map<String, org.apache.hadoop.fs.Path> onClassPath = new LinkedHashMap<>();
    for (String entry : conf.getStringCollection(classPathKey)) {
      org.apache.hadoop.fs.Path path = new org.apache.hadoop.fs.Path(entry);
      onClassPath.put(path.toUri().getPath(), path);
    }
    List<String> paths = new ArrayList<>();
    for (URI uri : StringUtils.stringToURI(conf.getStrings(urisKey, new String[0]))) {
      org.apache.hadoop.fs.Path source =
          new org.apache.hadoop.fs.Path(uri.getScheme(), uri.getAuthority(), uri.getPath());
      if (source.getName().equals("*")) {
        continue; // It stands for the copies of -libjars, which are on the class path by name too.
      }
      Path file = fetch(source);
      Path local = urisKey.equals(MRJobConfig.CACHE_ARCHIVES) ? unpack(file) : file;
      sources.put(local, file);
      paths.add(new org.apache.hadoop.fs.Path(local.toUri()).toString());
      if (onClassPath.remove(uri.getPath()) != null) {
        classPath.add(local.toUri().toURL());
      }
      targets.putIfAbsent(Optional.ofNullable(uri.getFragment()).orElse(source.getName()), local);
    }
    for (org.apache.hadoop.fs.Path entry : onClassPath.values()) {
      classPath.add(fetch(entry).toUri().toURL());
    }
    if (!paths.isEmpty()) {
      conf.set(localKey, String.join(",", paths));
    }
  }

  private Path fetch(org.apache.hadoop.fs.Path source) throws IOException {
    Optional<Path> local = LocalFiles.pathOf(source);
    if (local.isPresent()) {
      return local.get().toAbsolutePath();
    }
    Path copy = newPlace(source.getName());
    FileUtil.copy(source.getFileSystem(conf), source, copy.toFile(), false, conf);
    return copy;
  }

  /** As in Hadoop, a file with none of the suffixes stays as it is. */
  private Path unpack(Path archive) throws IOException {
    String name = archive.getFileName().toString().toLowerCase(Locale.ROOT);
    File into = newPlace(archive.getFileName().toString()).toFile();
    if (name.matches(".*\\.(zip|jar)")) {
      FileUtil.unZip(archive.toFile(), into);
    } else if (name.matches(".*\\.(tar|tgz|tar\\.gz)")) {
      FileUtil.unTar(archive.toFile(), into);
    } else {
      return archive;
    }
    return into.toPath();
  }

  private Path newPlace(String name) throws IOException {
    return Files.createDirectories(directory.resolve(Integer.toString(copies++))).resolve(name);
  }
}
