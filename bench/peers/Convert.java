package peers;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.MapFile;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.SequenceFile.CompressionType;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.mapreduce.lib.partition.HashPartitioner;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * What a Java programmer would write in place of a job: read everything, sort it in memory and
 * write it with Hadoop's writers, each step on all cores.
 *
 * <p>{@code Convert INPUT OUTPUT RECORD_CLASS KEY PARTS [zlib|snappy]} writes MapFiles, or, given a
 * codec, block-compressed SequenceFiles.
 */
public final class Convert {
  private record Entry(WritableComparable<?> key, Keyed value) implements Comparable<Entry> {
    @Override
    @SuppressWarnings("unchecked") // All keys of a run have one class.
    public int compareTo(Entry other) {
      return ((Comparable<Object>) key).compareTo(other.key);
    }
  }

  private final Class<? extends Keyed> recordClass;
  private final String keyFields;

  private Convert(Class<? extends Keyed> recordClass, String keyFields) {
    this.recordClass = recordClass;
    this.keyFields = keyFields;
  }

  public static void main(String[] args) throws Exception {
    var convert = new Convert(Class.forName(args[2]).asSubclass(Keyed.class), args[3]);
    List<List<Entry>> files = Parallel.map(listFiles(args[0]), convert::read);
    Class<?> keyClass = files.get(0).get(0).key().getClass();
    List<List<Entry>> parts = partition(files, Integer.parseInt(args[4]));
    Parallel.map(
        IntStream.range(0, parts.size()).boxed().toList(),
        number -> {
          Entry[] entries = parts.get(number).toArray(Entry[]::new);
          Arrays.parallelSort(entries);
          Path part = new Path(args[1], String.format("part-r-%05d", number));
          if (args.length > 5) {
            convert.writeSequenceFile(part, keyClass, entries, codec(args[5]));
          } else {
            convert.writeMapFile(part, keyClass, entries);
          }
          return part;
        });
  }

  private static List<java.nio.file.Path> listFiles(String root) throws IOException {
    try (var tree = Files.walk(java.nio.file.Path.of(root))) {
      return tree.filter(Files::isRegularFile).sorted().toList();
    }
  }

  private List<Entry> read(java.nio.file.Path file) throws Exception {
    Constructor<? extends Keyed> blank = recordClass.getConstructor();
    List<Entry> entries = new ArrayList<>();
    try (var dump = new Dump(file)) {
      for (Keyed record = blank.newInstance(); dump.next(record); record = blank.newInstance()) {
        entries.add(new Entry(record.key(keyFields), record));
      }
    }
    return entries;
  }

  private static List<List<Entry>> partition(List<List<Entry>> files, int count) {
    var partitioner = new HashPartitioner<Object, Keyed>();
    List<List<Entry>> parts = new ArrayList<>();
    while (parts.size() < count) {
      parts.add(new ArrayList<>());
    }
    for (List<Entry> file : files) {
      for (Entry entry : file) {
        parts.get(partitioner.getPartition(entry.key(), entry.value(), count)).add(entry);
      }
    }
    return parts;
  }

  private void writeMapFile(Path part, Class<?> keyClass, Entry[] entries) throws IOException {
    try (var writer =
        new MapFile.Writer(
            Parts.CONF,
            part,
            MapFile.Writer.keyClass(keyClass.asSubclass(WritableComparable.class)),
            MapFile.Writer.valueClass(recordClass),
            MapFile.Writer.compression(CompressionType.NONE))) {
      for (Entry entry : entries) {
        writer.append(entry.key(), entry.value());
      }
    }
  }

  private void writeSequenceFile(
      Path part, Class<?> keyClass, Entry[] entries, CompressionCodec codec) throws IOException {
    try (var writer =
        SequenceFile.createWriter(
            Parts.CONF,
            SequenceFile.Writer.file(part),
            SequenceFile.Writer.keyClass(keyClass),
            SequenceFile.Writer.valueClass(recordClass),
            SequenceFile.Writer.compression(CompressionType.BLOCK, codec))) {
      for (Entry entry : entries) {
        writer.append(entry.key(), entry.value());
      }
    }
  }

  private static CompressionCodec codec(String name) {
    return switch (name) {
      case "zlib" -> ReflectionUtils.newInstance(DefaultCodec.class, Parts.CONF);
      case "snappy" -> ReflectionUtils.newInstance(SnappyCodec.class, Parts.CONF);
      default -> throw new IllegalArgumentException("no codec is called " + name);
    };
  }
}
