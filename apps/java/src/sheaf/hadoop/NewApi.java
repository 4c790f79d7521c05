package sheaf.hadoop;

import java.io.IOException;
import java.util.List;
import java.util.function.ToIntBiFunction;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.Partitioner;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.TextInputFormat;
import org.apache.hadoop.mapreduce.lib.map.WrappedMapper;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.TextOutputFormat;
import org.apache.hadoop.mapreduce.lib.partition.HashPartitioner;
import org.apache.hadoop.mapreduce.lib.reduce.WrappedReducer;
import org.apache.hadoop.mapreduce.task.MapContextImpl;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.hadoop.util.ReflectionUtils;

/** Runs the classes of org.apache.hadoop.mapreduce. */
final class NewApi implements Api {
  /** One object gives both the committer and the writer. */
  private OutputFormat<Object, Object> outputFormat;

  @Override
  public OutputCommitter committer(JobConf conf, TaskAttemptID id)
      throws IOException, InterruptedException {
    String key =
        conf.get(Capture.MAIN_FORMAT) == null
            ? MRJobConfig.OUTPUT_FORMAT_CLASS_ATTR
            : Capture.MAIN_FORMAT;
    outputFormat = create(conf, key, TextOutputFormat.class);
    return outputFormat.getOutputCommitter(new TaskAttemptContextImpl(conf, id));
  }

  @Override
  public Records openInput(Task task, List<Records.Portion> portions) {
    return new Input(task, portions);
  }

  @Override
  public ToIntBiFunction<Object, Object> partitioner(JobConf conf) {
    Partitioner<Object, Object> partitioner =
        create(conf, MRJobConfig.PARTITIONER_CLASS_ATTR, HashPartitioner.class);
    int partitions = conf.getNumReduceTasks();
    return (key, value) -> partitioner.getPartition(key, value, partitions);
  }

  @Override
  public Class<?> reducerClass(JobConf conf) {
    return conf.getClass(MRJobConfig.REDUCE_CLASS_ATTR, Reducer.class);
  }

  @Override
  @SuppressWarnings("unchecked")
  public void reduce(
      Task task, Class<?> type, PairReader pairs, Output output, Tally groups, Tally values)
      throws IOException, InterruptedException {
    Reducer<Object, Object, Object, Object> reducer =
        (Reducer<Object, Object, Object, Object>) ReflectionUtils.newInstance(type, task.conf);
    GroupContext context = new GroupContext(task, pairs, output, groups, values);
    reducer.run(new WrappedReducer<>().getReducerContext(context));
  }

  @Override
  public Output openOutput(Task task) throws IOException, InterruptedException {
    TaskAttemptContext context = new TaskAttemptContextImpl(task.conf, task.id, task.reporter);
    return new FormatOutput(task, outputFormat instanceof FileOutputFormat) {
      private RecordWriter<Object, Object> writer;

      @Override
      void openWriter() throws IOException, InterruptedException {
        writer = outputFormat.getRecordWriter(context);
      }

      @Override
      void writePair(Object key, Object value) throws IOException, InterruptedException {
        writer.write(key, value);
      }

      @Override
      void closeWriter() throws IOException, InterruptedException {
        writer.close(context);
      }
    }.open();
  }

  @SuppressWarnings("unchecked")
  private static <T> T create(JobConf conf, String key, Class<?> usual) {
    return (T) ReflectionUtils.newInstance(conf.getClass(key, usual), conf);
  }

  private static final class Input extends Records {
    private InputFormat<Object, Object> format;
    private Mapper<Object, Object, Object, Object>.Context context;
    private RecordReader<Object, Object> reader;

    Input(Task task, List<Portion> portions) {
      super(task, portions);
    }

    @Override
    void map(Output output) throws IOException, InterruptedException {
      Mapper<Object, Object, Object, Object> mapper =
          create(task.conf, MRJobConfig.MAP_CLASS_ATTR, Mapper.class);
      start(output);
      mapper.run(context);
    }

    @Override
    void start(Output output) throws IOException, InterruptedException {
      format = create(task.conf, MRJobConfig.INPUT_FORMAT_CLASS_ATTR, TextInputFormat.class);
      context = new WrappedMapper<>().getMapContext(new Context(output));
      openNext();
    }

    @Override
    Object key() throws IOException, InterruptedException {
      return reader.getCurrentKey();
    }

    @Override
    Object value() throws IOException, InterruptedException {
      return reader.getCurrentValue();
    }

    @Override
    void openReader(Object split) throws IOException, InterruptedException {
      reader = format.createRecordReader((InputSplit) split, context);
      reader.initialize((InputSplit) split, context);
    }

    @Override
    boolean read() throws IOException, InterruptedException {
      return reader.nextKeyValue();
    }

    @Override
    float readerProgress() throws IOException, InterruptedException {
      return reader.getProgress();
    }

    @Override
    long splitLength() throws IOException, InterruptedException {
      return ((InputSplit) split()).getLength();
    }

    @Override
    void closeReader() throws IOException {
      reader.close();
    }

    private final class Context extends MapContextImpl<Object, Object, Object, Object> {
      Context(Output output) {
        super(task.conf, task.id, null, output, task.committer, task.reporter, null);
      }

      @Override
      public InputSplit getInputSplit() {
        return (InputSplit) split();
      }

      @Override
      public boolean nextKeyValue() throws IOException, InterruptedException {
        return next();
      }

      @Override
      public Object getCurrentKey() throws IOException, InterruptedException {
        return key();
      }

      @Override
      public Object getCurrentValue() throws IOException, InterruptedException {
        return value();
      }
    }
  }
}
