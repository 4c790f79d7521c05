package jobs;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.ByteWritable;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.MD5Hash;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.ShortWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.VIntWritable;
import org.apache.hadoop.io.VLongWritable;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.serializer.JavaSerialization;
import org.apache.hadoop.io.serializer.JavaSerializationComparator;
import org.apache.hadoop.io.serializer.WritableSerialization;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.MarkableIterator;
import org.apache.hadoop.mapreduce.Partitioner;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.partition.InputSampler;
import org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator;
import org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedPartitioner;
import org.apache.hadoop.mapreduce.lib.partition.TotalOrderPartitioner;

/** Jobs whose results depend on the order and the grouping of keys. */
final class Sorting {
  private static final Map<Class<?>, Function<Random, Writable>> KEYS =
      Map.ofEntries(
          Map.entry(
              Text.class,
              random -> new Text("aé\0\uffff😀z".substring(random.nextInt(5)) + random.nextInt(9))),
          Map.entry(
              BytesWritable.class, random -> new BytesWritable(bytes(random, random.nextInt(3)))),
          Map.entry(MD5Hash.class, random -> new MD5Hash(bytes(random, 16))),
          Map.entry(NullWritable.class, random -> NullWritable.get()),
          Map.entry(BooleanWritable.class, random -> new BooleanWritable(random.nextBoolean())),
          Map.entry(ByteWritable.class, random -> new ByteWritable((byte) number(random))),
          Map.entry(ShortWritable.class, random -> new ShortWritable((short) number(random))),
          Map.entry(IntWritable.class, random -> new IntWritable((int) number(random))),
          Map.entry(VIntWritable.class, random -> new VIntWritable((int) number(random))),
          Map.entry(LongWritable.class, random -> new LongWritable(number(random))),
          Map.entry(VLongWritable.class, random -> new VLongWritable(number(random))),
          Map.entry(FloatWritable.class, random -> new FloatWritable((float) real(random))),
          Map.entry(DoubleWritable.class, random -> new DoubleWritable(real(random))));

  private Sorting() {}

  static void addTo(Map<String, Suite.Program> programs) {
    programs.put("standard-keys", Sorting::standardKeys);
    programs.put("secondary-sort", suite -> suite.finish(secondarySort(suite)));
    programs.put("key-fields", Sorting::keyFields);
    programs.put("grouped-text", Sorting::groupedText);
    programs.put("never-equal", Sorting::neverEqual);
    programs.put("total-order", Sorting::totalOrder);
    programs.put("marked-values", Sorting::markedValues);
    programs.put("java-serialization", Sorting::javaSerialization);
  }

  private static byte[] bytes(Random random, int size) {
    byte[] bytes = new byte[size];
    random.nextBytes(bytes);
    return bytes;
  }

  private static long number(Random random) {
    return random.nextLong() >> random.nextInt(64);
  }

  private static double real(Random random) {
    double[] odd = {0.0, -0.0, Double.NaN, Double.NEGATIVE_INFINITY, Double.MIN_VALUE};
    return random.nextInt(4) == 0 ? odd[random.nextInt(odd.length)] : number(random) / 7.0;
  }

  static final class RandomKeys extends Mapper<LongWritable, Text, Writable, Writable> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      Writable key = KEYS.get(context.getMapOutputKeyClass()).apply(new Random(line.hashCode()));
      context.write(key, key);
    }
  }

  private static void standardKeys(Suite suite) throws Exception {
    List<Class<?>> types = new ArrayList<>(KEYS.keySet());
    types.sort(Comparator.comparing(Class::getName));
    for (Class<?> type : types) {
      Job job = suite.job("text/b.txt", type, type);
      FileOutputFormat.setOutputPath(job, new Path(suite.output, type.getSimpleName()));
      job.setMapperClass(RandomKeys.class);
      suite.finish(job);
    }
  }

  /** It has no raw comparator, so Hadoop compares objects. */
  static final class Reading implements WritableComparable<Reading> {
    String station;
    int time;

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeUTF(station);
      out.writeInt(time);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      station = in.readUTF();
      time = in.readInt();
    }

    @Override
    public int compareTo(Reading other) {
      int order = station.compareTo(other.station);
      return order != 0 ? order : Integer.compare(other.time, time);
    }

    @Override
    public String toString() {
      return station + "@" + time;
    }
  }

  static final class Readings extends Mapper<LongWritable, Text, Reading, IntWritable> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      String[] cells = line.toString().split("\t");
      Reading key = new Reading();
      key.station = cells[0];
      key.time = Integer.parseInt(cells[1]);
      context.write(key, new IntWritable(Integer.parseInt(cells[2])));
    }
  }

  static final class ByStation extends WritableComparator {
    ByStation() {
      super(Reading.class, true);
    }

    @Override
    @SuppressWarnings("rawtypes")
    public int compare(WritableComparable a, WritableComparable b) {
      return ((Reading) a).station.compareTo(((Reading) b).station);
    }
  }

  static final class ToStation extends Partitioner<Reading, IntWritable> {
    @Override
    public int getPartition(Reading key, IntWritable value, int parts) {
      return key.station.length() % parts;
    }
  }

  /** Shows the key as it is at each value. */
  static final class History extends Reducer<Object, Object, Text, Text> {
    @Override
    protected void reduce(Object key, Iterable<Object> values, Context context)
        throws IOException, InterruptedException {
      Text first = new Text(key.toString());
      StringBuilder all = new StringBuilder();
      values.forEach(value -> all.append(key).append('=').append(value).append(' '));
      context.write(first, new Text(all.toString()));
    }
  }

  static Job secondarySort(Suite suite) throws Exception {
    Job job = suite.job("readings", Reading.class, IntWritable.class);
    job.setMapperClass(Readings.class);
    job.setPartitionerClass(ToStation.class);
    job.setGroupingComparatorClass(ByStation.class);
    job.setReducerClass(History.class);
    job.setNumReduceTasks(2);
    return job;
  }

  static final class LineAsKey extends Mapper<LongWritable, Text, Text, NullWritable> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      context.write(line, NullWritable.get());
    }
  }

  private static Job linesAsKeys(Suite suite) throws Exception {
    Job job = suite.job("readings", Text.class, NullWritable.class);
    job.setMapperClass(LineAsKey.class);
    return job;
  }

  private static void keyFields(Suite suite) throws Exception {
    Job job = linesAsKeys(suite);
    job.setSortComparatorClass(KeyFieldBasedComparator.class);
    KeyFieldBasedComparator.setKeyFieldComparatorOptions(job, "-k3,3nr -k2,2n");
    job.setPartitionerClass(KeyFieldBasedPartitioner.class);
    job.getConfiguration().set(KeyFieldBasedPartitioner.PARTITIONER_OPTIONS, "-k1,1");
    job.setNumReduceTasks(3);
    suite.finish(job);
  }

  /** It expects a Text as Hadoop writes it, with a length before its letters. */
  static final class FirstLetters extends Text.Comparator {
    @Override
    public int compare(byte[] a, int aStart, int aSize, byte[] b, int bStart, int bSize) {
      return compareBytes(a, aStart + 1, 2, b, bStart + 1, 2);
    }
  }

  private static void groupedText(Suite suite) throws Exception {
    Job job = linesAsKeys(suite);
    job.setGroupingComparatorClass(FirstLetters.class);
    job.setReducerClass(History.class);
    suite.finish(job);
  }

  /** A common way to keep equal keys in groups of their own. */
  static final class NeverEqual extends IntWritable.Comparator {
    @Override
    public int compare(byte[] a, int aStart, int aSize, byte[] b, int bStart, int bSize) {
      return readInt(a, aStart) > readInt(b, bStart) ? -1 : 1;
    }
  }

  static final class Lengths extends Mapper<LongWritable, Text, IntWritable, NullWritable> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      context.write(new IntWritable(line.getLength()), NullWritable.get());
    }
  }

  private static void neverEqual(Suite suite) throws Exception {
    Job job = suite.job("text", IntWritable.class, NullWritable.class);
    job.setMapperClass(Lengths.class);
    job.setSortComparatorClass(NeverEqual.class);
    job.setReducerClass(History.class);
    suite.finish(job);
  }

  private static void totalOrder(Suite suite) throws Exception {
    Job job = suite.job("pairs", Text.class, Text.class);
    job.setInputFormatClass(KeyValueTextInputFormat.class);
    job.setPartitionerClass(TotalOrderPartitioner.class);
    job.setNumReduceTasks(4);
    Path cuts = suite.output.suffix("-cuts");
    TotalOrderPartitioner.setPartitionFile(job.getConfiguration(), cuts);
    InputSampler.writePartitionFile(job, new InputSampler.IntervalSampler<Text, Text>(0.1));
    // The partitioner then finds it in the working directory, as on a cluster.
    job.getConfiguration().unset(TotalOrderPartitioner.PARTITIONER_PATH);
    job.addCacheFile(new URI(cuts.toUri() + "#" + TotalOrderPartitioner.DEFAULT_PATH));
    suite.finish(job);
  }

  /** Reads the values twice, and the later ones a third time. */
  static final class Twice extends Reducer<Reading, IntWritable, Text, Text> {
    @Override
    protected void reduce(Reading key, Iterable<IntWritable> all, Context context)
        throws IOException, InterruptedException {
      MarkableIterator<IntWritable> values = new MarkableIterator<>(all.iterator());
      StringBuilder seen = new StringBuilder();
      values.mark();
      for (int pass = 0; pass < 3; pass++) {
        for (int count = 0; values.hasNext(); count++) {
          seen.append(values.next()).append('@').append(key.time).append(' ');
          if (pass == 1 && count == 2) {
            values.mark();
          }
        }
        values.reset();
      }
      context.write(new Text(key.station), new Text(seen.toString()));
    }
  }

  private static void markedValues(Suite suite) throws Exception {
    Job job = secondarySort(suite);
    job.setReducerClass(Twice.class);
    suite.finish(job);
  }

  enum Parity {
    EVEN,
    ODD
  }

  static final class Strings extends Mapper<LongWritable, Text, String, Parity> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      context.write(line.toString(), Parity.values()[line.getLength() % 2]);
    }
  }

  private static void javaSerialization(Suite suite) throws Exception {
    Job job = suite.job("text", String.class, Parity.class);
    job.getConfiguration()
        .setStrings(
            "io.serializations",
            WritableSerialization.class.getName(),
            JavaSerialization.class.getName());
    job.setSortComparatorClass(JavaSerializationComparator.class);
    job.setMapperClass(Strings.class);
    suite.finish(job);
  }
}
