package jobs;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.chain.ChainMapper;
import org.apache.hadoop.mapreduce.lib.input.CombineTextInputFormat;
import org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat;
import org.apache.hadoop.mapreduce.lib.input.MultipleInputs;
import org.apache.hadoop.mapreduce.lib.input.SequenceFileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.TextInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.LazyOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.MapFileOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.MultipleOutputs;
import org.apache.hadoop.mapreduce.lib.output.SequenceFileOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.TextOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;

/** Jobs with other inputs and outputs than lines of text. */
final class Formats {
  private Formats() {}

  static void addTo(Map<String, Suite.Program> programs) {
    programs.put("generated-input", Formats::generatedInput);
    programs.put("chained-numbers", Formats::chainedNumbers);
    programs.put("map-files-again", Formats::mapFilesAgain);
    programs.put("map-files", Formats::mapFiles);
    programs.put("large-values", Formats::largeValues);
    programs.put("combined-files", Formats::combinedFiles);
    programs.put("multiple-inputs", Formats::multipleInputs);
    programs.put("multiple-outputs", Formats::multipleOutputs);
  }

  static final class Span extends InputSplit implements Writable {
    long first;
    long count;

    @Override
    public long getLength() {
      return count;
    }

    @Override
    public String[] getLocations() {
      return new String[0];
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeLong(first);
      out.writeLong(count);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      first = in.readLong();
      count = in.readLong();
    }
  }

  /** Reads no file. Its records are "count" numbers, each with "width" letters. */
  static final class Numbers extends InputFormat<LongWritable, Text> {
    @Override
    public List<InputSplit> getSplits(JobContext job) {
      List<InputSplit> splits = new ArrayList<>();
      for (int i = 0; i < 4; i++) {
        Span span = new Span();
        span.count = job.getConfiguration().getLong("count", 1000) / 4;
        span.first = i * span.count;
        splits.add(span);
      }
      return splits;
    }

    @Override
    public RecordReader<LongWritable, Text> createRecordReader(
        InputSplit split, TaskAttemptContext task) {
      Span span = (Span) split;
      Text letters = new Text("x".repeat(task.getConfiguration().getInt("width", 3)));
      return new RecordReader<>() {
        private long read;

        @Override
        public void initialize(InputSplit split, TaskAttemptContext context) {}

        @Override
        public boolean nextKeyValue() {
          return read++ < span.count;
        }

        @Override
        public LongWritable getCurrentKey() {
          return new LongWritable((span.first + read) * 0x9e3779b97f4a7c15L);
        }

        @Override
        public Text getCurrentValue() {
          return letters;
        }

        @Override
        public float getProgress() {
          return read / (span.count + 1f);
        }

        @Override
        public void close() {}
      };
    }
  }

  static Job numbers(Suite suite) throws Exception {
    Job job = suite.job(null, LongWritable.class, Text.class);
    job.setInputFormatClass(Numbers.class);
    return job;
  }

  private static void generatedInput(Suite suite) throws Exception {
    Job job = numbers(suite);
    job.setSortComparatorClass(LongWritable.DecreasingComparator.class);
    job.setNumReduceTasks(2);
    suite.finish(job);
  }

  /** The last mapper of a chain writes from a thread of its own. */
  @SuppressWarnings("unchecked")
  private static void chainedNumbers(Suite suite) throws Exception {
    Job job = numbers(suite);
    for (int i = 0; i < 2; i++) {
      ChainMapper.addMapper(
          job, Mapper.class, LongWritable.class, Text.class, LongWritable.class, Text.class, null);
    }
    suite.finish(job);
  }

  private static void mapFiles(Suite suite) throws Exception {
    Job job = Counting.wordCount(suite);
    job.setOutputFormatClass(MapFileOutputFormat.class);
    FileOutputFormat.setCompressOutput(job, true);
    SequenceFileOutputFormat.setOutputCompressionType(job, SequenceFile.CompressionType.BLOCK);
    suite.finish(job);
  }

  /** Reads what "map-files" has written. */
  private static void mapFilesAgain(Suite suite) throws Exception {
    Job job = suite.job(null, Text.class, IntWritable.class);
    job.setInputFormatClass(SequenceFileInputFormat.class);
    SequenceFileInputFormat.addInputPath(job, new Path(suite.output.getParent(), "map-files"));
    job.setNumReduceTasks(3);
    suite.finish(job);
  }

  /** Each value is larger than the chunks in which pairs cross to the engine. */
  private static void largeValues(Suite suite) throws Exception {
    Job job = numbers(suite);
    job.getConfiguration().setInt("count", 12);
    job.getConfiguration().setInt("width", 300_000);
    job.setCombinerClass(Reducer.class);
    suite.finish(job);
  }

  private static void combinedFiles(Suite suite) throws Exception {
    Job job = Counting.wordCount(suite);
    job.setInputFormatClass(CombineTextInputFormat.class);
    suite.finish(job);
  }

  static final class KeyLengths extends Mapper<Text, Text, Text, IntWritable> {
    @Override
    protected void map(Text key, Text value, Context context)
        throws IOException, InterruptedException {
      context.write(key, new IntWritable(value.getLength()));
    }
  }

  private static void multipleInputs(Suite suite) throws Exception {
    Job job = suite.job(null, Text.class, IntWritable.class);
    MultipleInputs.addInputPath(
        job, new Path(suite.input, "text"), TextInputFormat.class, Counting.Words.class);
    MultipleInputs.addInputPath(
        job, new Path(suite.input, "pairs"), KeyValueTextInputFormat.class, KeyLengths.class);
    job.setReducerClass(IntSumReducer.class);
    suite.finish(job);
  }

  static final class Sorter extends Reducer<Text, IntWritable, Text, IntWritable> {
    private MultipleOutputs<Text, IntWritable> outputs;

    @Override
    protected void setup(Context context) {
      outputs = new MultipleOutputs<>(context);
    }

    @Override
    protected void reduce(Text word, Iterable<IntWritable> counts, Context context)
        throws IOException, InterruptedException {
      IntWritable total = new IntWritable();
      counts.forEach(count -> total.set(total.get() + count.get()));
      if (total.get() < 20) {
        outputs.write("rare", word, total);
      } else {
        outputs.write(
            word,
            total,
            context.getConfiguration().get("base", "") + "length" + word.getLength() + "/words");
      }
    }

    @Override
    protected void cleanup(Context context) throws IOException, InterruptedException {
      outputs.close();
    }
  }

  private static void multipleOutputs(Suite suite) throws Exception {
    Job job = Counting.wordCount(suite);
    job.setReducerClass(Sorter.class);
    LazyOutputFormat.setOutputFormatClass(job, TextOutputFormat.class);
    MultipleOutputs.addNamedOutput(
        job, "rare", SequenceFileOutputFormat.class, Text.class, IntWritable.class);
    MultipleOutputs.setCountersEnabled(job, true);
    suite.finish(job);
  }
}
