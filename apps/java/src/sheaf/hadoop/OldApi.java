package sheaf.hadoop;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.NoSuchElementException;
import java.util.function.ToIntBiFunction;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.mapred.FileOutputFormat;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.InputFormat;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapRunnable;
import org.apache.hadoop.mapred.OutputFormat;
import org.apache.hadoop.mapred.Partitioner;
import org.apache.hadoop.mapred.RecordReader;
import org.apache.hadoop.mapred.RecordWriter;
import org.apache.hadoop.mapred.Reducer;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.util.ReflectionUtils;

/** Runs the classes of org.apache.hadoop.mapred. */
@SuppressWarnings("unchecked") // JobConf gives raw types.
final class OldApi implements Api {
  @Override
  public OutputCommitter committer(JobConf conf, TaskAttemptID id) {
    return conf.getOutputCommitter();
  }

  @Override
  public Records openInput(Task task, List<Records.Portion> portions) {
    return new Input(task, portions);
  }

  @Override
  public ToIntBiFunction<Object, Object> partitioner(JobConf conf) {
    Partitioner<Object, Object> partitioner =
        ReflectionUtils.newInstance(conf.getPartitionerClass(), conf);
    int partitions = conf.getNumReduceTasks();
    return (key, value) -> partitioner.getPartition(key, value, partitions);
  }

  @Override
  public Class<?> reducerClass(JobConf conf) {
    return conf.getReducerClass();
  }

  @Override
  public void reduce(
      Task task, Class<?> type, PairReader pairs, Output output, Tally groups, Tally records)
      throws IOException {
    try (Reducer<Object, Object, Object, Object> reducer =
        (Reducer<Object, Object, Object, Object>) ReflectionUtils.newInstance(type, task.conf)) {
      for (Values values = new Values(pairs, records); values.nextGroup(); ) {
        groups.count++;
        reducer.reduce(values.key, values, output, task.reporter);
      }
      task.reporter.publish();
    }
  }

  @Override
  public Output openOutput(Task task) throws IOException, InterruptedException {
    OutputFormat<Object, Object> format = task.conf.getOutputFormat();
    String name = String.format(Locale.ROOT, "part-%05d", task.id.getTaskID().getId());
    return new FormatOutput(task, format instanceof FileOutputFormat) {
      private RecordWriter<Object, Object> writer;

      @Override
      void openWriter() throws IOException {
        writer = format.getRecordWriter(FileSystem.get(task.conf), task.conf, name, task.reporter);
      }

      @Override
      void writePair(Object key, Object value) throws IOException {
        writer.write(key, value);
      }

      @Override
      void closeWriter() throws IOException {
        writer.close(task.reporter);
      }
    }.open();
  }

  /** In this API a group keeps its first key, and the comparator is given objects. */
  private static final class Values implements Iterator<Object> {
    private final PairReader pairs;
    private final Tally records;
    private Object key;
    private Object nextKey;
    private Object value;
    private boolean hasNext;

    Values(PairReader pairs, Tally records) {
      this.pairs = pairs;
      this.records = records;
      key = pairs.keys.create();
      nextKey = pairs.keys.create();
      value = pairs.values.create();
    }

    boolean nextGroup() throws IOException {
      while (hasNext) {
        advance();
      }
      hasNext = pairs.hasPair();
      if (hasNext) {
        Object earlier = key;
        key = pairs.readKey(nextKey);
        nextKey = earlier;
        pairs.noteGroup(key);
      }
      return hasNext;
    }

    @Override
    public boolean hasNext() {
      return hasNext;
    }

    @Override
    public Object next() {
      if (!hasNext) {
        throw new NoSuchElementException("the group has no more values");
      }
      try {
        value = pairs.readValue(value);
        advance();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      records.count++;
      return value;
    }

    private void advance() throws IOException {
      hasNext = pairs.advance();
      if (pairs.grouping != null && pairs.hasPair()) {
        nextKey = pairs.readKey(nextKey);
        hasNext = pairs.grouping.compare(key, nextKey) == 0;
      }
    }
  }

  private static final class Input extends Records {
    private RecordReader<Object, Object> reader;
    private Object key;
    private Object value;

    Input(Task task, List<Portion> portions) {
      super(task, portions);
    }

    @Override
    void map(Output output) throws IOException, InterruptedException {
      openNext();
      MapRunnable<Object, Object, Object, Object> runner =
          ReflectionUtils.newInstance(task.conf.getMapRunnerClass(), task.conf);
      runner.run(new AllSplits(), output, task.reporter);
    }

    @Override
    void start(Output output) throws IOException, InterruptedException {
      openNext();
      key = reader.createKey();
      value = reader.createValue();
    }

    @Override
    Object key() {
      return key;
    }

    @Override
    Object value() {
      return value;
    }

    @Override
    void openReader(Object split) throws IOException {
      if (split instanceof FileSplit) {
        FileSplit file = (FileSplit) split;
        task.conf.set(MRJobConfig.MAP_INPUT_FILE, file.getPath().toString());
        task.conf.setLong(MRJobConfig.MAP_INPUT_START, file.getStart());
        task.conf.setLong(MRJobConfig.MAP_INPUT_PATH, file.getLength());
      }
      task.reporter.split = (InputSplit) split;
      InputFormat<Object, Object> format = task.conf.getInputFormat();
      reader = format.getRecordReader((InputSplit) split, task.conf, task.reporter);
    }

    @Override
    boolean read() throws IOException {
      return reader.next(key, value);
    }

    @Override
    float readerProgress() throws IOException {
      return reader.getProgress();
    }

    @Override
    long splitLength() throws IOException {
      return ((InputSplit) split()).getLength();
    }

    @Override
    void closeReader() throws IOException {
      reader.close();
    }

    private final class AllSplits implements RecordReader<Object, Object> {
      @Override
      public boolean next(Object intoKey, Object intoValue) throws IOException {
        key = intoKey;
        value = intoValue;
        try {
          return Input.this.next();
        } catch (InterruptedException e) {
          Thread.currentThread().interrupt();
          throw new InterruptedIOException();
        }
      }

      @Override
      public Object createKey() {
        return reader.createKey();
      }

      @Override
      public Object createValue() {
        return reader.createValue();
      }

      @Override
      public long getPos() throws IOException {
        return reader.getPos();
      }

      @Override
      public float getProgress() throws IOException {
        return reader.getProgress();
      }

      @Override
      public void close() {} // The task closes each reader.
    }
  }
}
