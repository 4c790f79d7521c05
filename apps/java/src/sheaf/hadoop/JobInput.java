package sheaf.hadoop;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.serializer.Deserializer;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.mapred.FileInputFormat;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobSubmissionFiles;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.split.JobSplit.TaskSplitMetaInfo;
import org.apache.hadoop.mapreduce.split.SplitMetaInfoReader;

/**
 * The splits that the job's InputFormat made, and the files that they cover. The engine schedules
 * either, and names each by its index here.
 */
final class JobInput {
  /** A stretch of a file, which is one of the job's splits or an item of one. */
  private static final class Stretch {
    final int split;
    final int item;
    final FileSplit range;

    Stretch(int split, int item, FileSplit range) {
      this.split = split;
      this.item = item;
      this.range = range;
    }
  }

  private final JobConf conf;
  private final TaskSplitMetaInfo[] splits;
  private final byte[] serialized;
  private List<List<Stretch>> files;

  JobInput(JobID id, Path submitted, JobConf conf) throws IOException {
    this.conf = conf;
    splits = SplitMetaInfoReader.readSplitMetaInfo(id, FileSystem.getLocal(conf), conf, submitted);
    serialized =
        Files.readAllBytes(LocalFiles.pathOf(JobSubmissionFiles.getJobSplitFile(submitted)).get());
  }

  /** A new object, of the classes that {@code task} loads. */
  @SuppressWarnings("unchecked")
  Object split(int index, JobConf task) throws IOException {
    try (DataInputBuffer in = new DataInputBuffer()) {
      in.reset(serialized, (int) splits[index].getStartOffset(), serializedSize(index));
      Class<Object> type = (Class<Object>) task.getClassByName(Text.readString(in));
      Deserializer<Object> deserializer = new SerializationFactory(task).getDeserializer(type);
      deserializer.open(in);
      return deserializer.deserialize(null);
    } catch (ClassNotFoundException e) {
      throw new IOException("the class of a split is missing", e);
    }
  }

  int serializedSize(int index) {
    long end = index + 1 < splits.length ? splits[index + 1].getStartOffset() : serialized.length;
    return (int) (end - splits[index].getStartOffset());
  }

  /** The splits that read these bytes of a file. Only a file that can be cut is read in part. */
  List<Object> splitsOf(int file, long start, long end, JobConf task) throws IOException {
    List<Stretch> stretches = files.get(file);
    if (isPlain(stretches, task)) {
      Path path = stretches.get(0).range.getPath();
      return List.of(Splits.fileSplit(path, start, Math.min(end, sizeOf(file)) - start, task));
    }
    List<Object> all = new ArrayList<>();
    for (Stretch stretch : stretches) {
      all.add(Splits.itemOf(split(stretch.split, task), stretch.item, task));
    }
    return all;
  }

  void requireFiles() throws IOException {
    if (!hasFiles()) {
      throw new IOException(
          "--split regroups the local files of a FileInputFormat, and this job reads something"
              + " else");
    }
    for (List<Stretch> file : files) {
      if (Files.isDirectory(localPath(file))) {
        throw new IOException(
            "--split regroups files, but the job's InputFormat takes the directory "
                + localPath(file)
                + " as a split");
      }
    }
  }

  // The engine calls the rest.

  /** Whether all splits are stretches of local files. It comes before any other use of files. */
  boolean hasFiles() throws IOException {
    Map<Path, List<Stretch>> byPath = new LinkedHashMap<>();
    for (int split = 0; files == null && split < splits.length; split++) {
      Optional<List<FileSplit>> ranges = Splits.rangesOf(split(split, conf));
      if (ranges.isEmpty()) {
        return false;
      }
      for (int item = 0; item < ranges.get().size(); item++) {
        FileSplit range = ranges.get().get(item);
        if (LocalFiles.pathOf(range.getPath()).filter(Files::exists).isEmpty()) {
          return false;
        }
        byPath
            .computeIfAbsent(range.getPath(), path -> new ArrayList<>())
            .add(new Stretch(split, item, range));
      }
    }
    if (files == null) {
      files = new ArrayList<>(byPath.values());
      files.forEach(file -> file.sort(Comparator.comparing(stretch -> stretch.range.getStart())));
    }
    return true;
  }

  /** Of the files, or else of the splits. */
  byte[][] names(boolean ofFiles) throws IOException {
    List<String> names = new ArrayList<>();
    for (int i = 0; i < (ofFiles ? files.size() : splits.length); i++) {
      names.add(ofFiles ? localPath(files.get(i)).toString() : Splits.name(split(i, conf), i));
    }
    return SubmittedJob.utf8(names);
  }

  long[] sizes(boolean ofFiles) {
    long[] sizes = new long[ofFiles ? files.size() : splits.length];
    for (int i = 0; i < sizes.length; i++) {
      sizes[i] = ofFiles ? sizeOf(i) : Math.max(splits[i].getInputDataLength(), 0);
    }
    return sizes;
  }

  /** The job's input paths, from which --depth counts. */
  byte[][] roots() {
    List<String> roots = new ArrayList<>();
    for (Path path : FileInputFormat.getInputPaths(conf)) {
      LocalFiles.pathOf(path).ifPresent(local -> roots.add(local.toString()));
    }
    for (String input : conf.getStringCollection("mapreduce.input.multipleinputs.dir.formats")) {
      Path path = new Path(input.substring(0, input.lastIndexOf(';')));
      LocalFiles.pathOf(path).ifPresent(local -> roots.add(local.toAbsolutePath().toString()));
    }
    return SubmittedJob.utf8(roots);
  }

  /** Whether the job's format may cut one of these files, if that is large enough. */
  boolean mayBeCut() throws IOException {
    for (List<Stretch> file : files) {
      Class<?> format = Splits.formatOf(split(file.get(0).split, conf), conf);
      if (file.size() > 1 || Splits.canCut(format, file.get(0).range, conf)) {
        return true;
      }
    }
    return false;
  }

  /** Whether the job's format may give several files to one mapper. */
  boolean mayBeCombined() throws IOException {
    return splits.length > 0 && Splits.isCombined(split(0, conf));
  }

  synchronized boolean canCut(int file) throws IOException {
    return isPlain(files.get(file), conf)
        && Splits.canCut(Splits.formatOf(conf), files.get(file).get(0).range, conf);
  }

  /** Whether the splits are those of FileInputFormat itself, and cover the file once. */
  private boolean isPlain(List<Stretch> stretches, JobConf task) {
    long end = 0;
    for (Stretch stretch : stretches) {
      if (stretch.range.getStart() != end) {
        return false;
      }
      end += stretch.range.getLength();
    }
    return Splits.areUsual(task);
  }

  private long sizeOf(int file) {
    FileSplit last = files.get(file).get(files.get(file).size() - 1).range;
    return last.getStart() + last.getLength();
  }

  private static java.nio.file.Path localPath(List<Stretch> file) {
    return LocalFiles.pathOf(file.get(0).range.getPath()).get();
  }
}
