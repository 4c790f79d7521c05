package interop;

import static interop.Mismatch.require;

import interop.Input.Row;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.MapFile;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.SequenceFile.CompressionType;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapreduce.lib.output.MapFileOutputFormat;
import org.apache.hadoop.mapreduce.lib.partition.HashPartitioner;
import org.apache.hadoop.util.ReflectionUtils;

/** Reads a job's output with Hadoop, and compares it with what is expected. */
final class Checker {
  private static final int INDEX_INTERVAL = 128;

  /** A lookup in compressed data decodes up to a megabyte, so only this many are tried. */
  private static final int COMPRESSED_LOOKUPS = 8;

  /** A record's key, and the offset that an index entry for it must have. */
  private record Place(WritableComparable<?> key, long offset) {}

  private final Expected expected;
  private final WritableComparator comparator;
  private final Writable value;

  Checker(Expected expected) {
    this.expected = expected;
    comparator = expected.comparator();
    value = ReflectionUtils.newInstance(expected.valueClass(), Hadoop.CONF);
  }

  void checkSequenceFiles(Path output) throws IOException, Mismatch {
    checkListing(output);
    for (int part = 0; part < expected.parts(); part++) {
      scan(output.resolve(Hadoop.partName(part)), part);
    }
  }

  void checkMapFiles(Path output) throws IOException, Mismatch {
    checkListing(output);
    for (int part = 0; part < expected.parts(); part++) {
      Path map = output.resolve(Hadoop.partName(part));
      List<Place> records = scan(map.resolve(MapFile.DATA_FILE_NAME), part);
      checkIndex(map.resolve(MapFile.INDEX_FILE_NAME), records);
    }
    MapFile.Reader[] readers = MapFileOutputFormat.getReaders(Hadoop.path(output), Hadoop.CONF);
    try {
      checkLookups(readers);
    } finally {
      for (MapFile.Reader reader : readers) {
        reader.close();
      }
    }
  }

  private void checkListing(Path output) throws IOException, Mismatch {
    Stream<String> parts = IntStream.range(0, expected.parts()).mapToObj(Hadoop::partName);
    List<String> wanted = Stream.concat(Stream.of("_SUCCESS"), parts).toList();
    try (var entries = Files.list(output)) {
      List<String> found =
          entries
              .map(entry -> entry.getFileName().toString())
              .filter(name -> !name.startsWith("."))
              .sorted()
              .toList();
      require(found.equals(wanted), "the output holds %s, not %s", found, wanted);
    }
  }

  private List<Place> scan(Path file, int part) throws IOException, Mismatch {
    List<Place> records = new ArrayList<>();
    try (var reader = Hadoop.open(file)) {
      checkHeader(file, reader);
      WritableComparable<?> key = comparator.newKey();
      long offset = 0;
      for (Row row : expected.rowsOfPart(part)) {
        long before = reader.getPosition();
        require(reader.next(key, value), "%s ends after %d records", file, records.size());
        require(same(key, expected.key(row)), "%s has key %s for %s", file, key, expected.key(row));
        require(Expected.holds(value, row), "%s has a wrong value at key %s", file, key);
        // Within a compressed block the reader stands still, and all records share its offset.
        if (reader.getPosition() != before) {
          offset = before;
        }
        records.add(new Place(expected.key(row), offset));
      }
      require(!reader.next(key, value), "%s has an extra record at key %s", file, key);
    }
    return records;
  }

  private void checkHeader(Path file, SequenceFile.Reader reader) throws Mismatch {
    String format = "keys %s, values %s, compression %s %s";
    String found =
        format.formatted(
            reader.getKeyClass(),
            reader.getValueClass(),
            reader.getCompressionType(),
            reader.isCompressed() ? reader.getCompressionCodec().getClass() : null);
    String wanted =
        format.formatted(
            comparator.getKeyClass(),
            expected.valueClass(),
            expected.compression(),
            expected.codec());
    require(found.equals(wanted), "%s has %s, not %s", file, found, wanted);
  }

  /**
   * Hadoop forgives a poor index by scanning, so lookups cannot vouch for it. Each entry must point
   * at its key, and entries must be as frequent as Hadoop's writer makes them.
   */
  private void checkIndex(Path file, List<Place> records) throws IOException, Mismatch {
    try (var index = Hadoop.open(file)) {
      WritableComparable<?> key = comparator.newKey();
      var offset = new LongWritable();
      boolean pending = index.next(key, offset);
      int sinceEntry = INDEX_INTERVAL; // so that the first record is due
      long lastOffset = -1;
      for (Place record : records) {
        if (pending && offset.get() == record.offset() && same(key, record.key())) {
          sinceEntry = 0;
          lastOffset = record.offset();
          pending = index.next(key, offset);
        }
        boolean overdue = sinceEntry++ >= INDEX_INTERVAL && record.offset() > lastOffset;
        require(!overdue, "%s has no entry for %s", file, record);
      }
      require(!pending, "%s points at %s for key %s, which is not there", file, offset, key);
    }
  }

  private void checkLookups(MapFile.Reader[] readers) throws IOException, Mismatch {
    Map<WritableComparable<?>, List<Row>> rowsByKey = expected.rowsByKey();
    for (WritableComparable<?> key : affordable(List.copyOf(rowsByKey.keySet()))) {
      require(find(readers, key), "getEntry does not find %s", key);
      // Hadoop may return any of a repeated key's values.
      boolean known = rowsByKey.get(key).stream().anyMatch(row -> Expected.holds(value, row));
      require(known, "getEntry finds a wrong value for %s", key);
    }
    for (Row stranger : affordable(expected.input().strangers())) {
      WritableComparable<?> key = expected.key(stranger);
      require(rowsByKey.containsKey(key) || !find(readers, key), "getEntry finds absent %s", key);
    }
  }

  private <T> List<T> affordable(List<T> all) {
    if (expected.compression() == CompressionType.NONE) {
      return all;
    }
    return IntStream.range(0, COMPRESSED_LOOKUPS)
        .mapToObj(i -> all.get(i * (all.size() - 1) / (COMPRESSED_LOOKUPS - 1)))
        .toList();
  }

  private boolean find(MapFile.Reader[] readers, WritableComparable<?> key) throws IOException {
    return MapFileOutputFormat.getEntry(readers, new HashPartitioner<>(), key, value) != null;
  }

  private boolean same(WritableComparable<?> left, WritableComparable<?> right) {
    return comparator.compare(left, right) == 0;
  }
}
