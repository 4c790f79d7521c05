package interop;

import interop.Input.Row;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.SequenceFile.CompressionType;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.mapreduce.lib.partition.HashPartitioner;

/**
 * What converting an input must give. Order and partition come from Hadoop's own classes.
 *
 * @param codec null if there is no compression
 */
record Expected(
    Input input,
    String keyField,
    Class<? extends Writable> valueClass,
    int parts,
    CompressionType compression,
    Class<? extends CompressionCodec> codec) {

  static Expected uncompressed(
      Input input, String keyField, Class<? extends Writable> valueClass, int parts) {
    return new Expected(input, keyField, valueClass, parts, CompressionType.NONE, null);
  }

  /** The options that ask sheaf for this, apart from the writer and the compression. */
  String options() {
    String options = "--key " + keyField + " --reducers " + parts;
    return valueClass == BytesWritable.class
        ? options
        : options + " --value-class " + valueClass.getName();
  }

  WritableComparable<?> key(Row row) {
    return row.keys().get(keyField);
  }

  WritableComparator comparator() {
    return WritableComparator.get(
        key(input.rows().get(0)).getClass().asSubclass(WritableComparable.class));
  }

  /** The sort is stable, as sheaf promises: rows with equal keys stay in input order. */
  List<Row> rowsOfPart(int part) {
    var partitioner = new HashPartitioner<Writable, Row>();
    return input.rows().stream()
        .filter(row -> partitioner.getPartition(key(row), row, parts) == part)
        .sorted(Comparator.comparing(this::key, keyOrder()))
        .toList();
  }

  Map<WritableComparable<?>, List<Row>> rowsByKey() {
    return input.rows().stream()
        .collect(
            Collectors.groupingBy(this::key, () -> new TreeMap<>(keyOrder()), Collectors.toList()));
  }

  static boolean holds(Writable value, Row row) {
    byte[] bytes =
        value instanceof BytesWritable wrapped
            ? wrapped.copyBytes()
            : WritableUtils.toByteArray(value);
    return Arrays.equals(bytes, row.bytes());
  }

  private Comparator<WritableComparable<?>> keyOrder() {
    return comparator()::compare;
  }
}
