package jobs;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.StringTokenizer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.GzipCodec;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.lib.chain.ChainMapper;
import org.apache.hadoop.mapreduce.lib.chain.ChainReducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.input.SequenceFileInputFormat;
import org.apache.hadoop.mapreduce.lib.map.MultithreadedMapper;
import org.apache.hadoop.mapreduce.lib.map.TokenCounterMapper;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.SequenceFileOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;

/** Jobs that count the words of the text, each with another feature. */
final class Counting {
  private Counting() {}

  enum Lines {
    EMPTY,
    SEEN_BY_CLEANUP
  }

  static void addTo(Map<String, Suite.Program> programs) {
    programs.put("wordcount", suite -> suite.finish(wordCount(suite)));
    programs.put("compressed-text", Counting::compressedText);
    programs.put("map-only", Counting::mapOnly);
    programs.put("own-run", Counting::ownRun);
    programs.put("multithreaded", Counting::multithreaded);
    programs.put("chain", Counting::chain);
    programs.put("two-jobs", Counting::twoJobs);
    programs.put("side-by-side", Counting::sideBySide);
    programs.put("no-input", suite -> suite.finish(wordCount(suite, "nothing")));
    programs.put("cluster-settings", Counting::clusterSettings);
  }

  static class Words extends Mapper<Object, Text, Text, IntWritable> {
    private static final IntWritable ONE = new IntWritable(1);

    @Override
    protected void map(Object key, Text line, Context context)
        throws IOException, InterruptedException {
      if (line.getLength() == 0) {
        context.getCounter(Lines.EMPTY).increment(1);
      }
      for (StringTokenizer words = new StringTokenizer(line.toString()); words.hasMoreTokens(); ) {
        String word = words.nextToken();
        context.getCounter("lengths", Integer.toString(word.length())).increment(1);
        context.write(new Text(word), ONE);
      }
    }

    @Override
    protected void cleanup(Context context) {
      long records = context.getCounter(TaskCounter.MAP_INPUT_RECORDS).getValue();
      context.getCounter(Lines.SEEN_BY_CLEANUP).increment(records);
    }
  }

  static Job wordCount(Suite suite) throws Exception {
    return wordCount(suite, "text");
  }

  static Job wordCount(Suite suite, String input) throws Exception {
    Job job = suite.job(input, Text.class, IntWritable.class);
    job.setMapperClass(Words.class);
    job.setCombinerClass(IntSumReducer.class);
    job.setReducerClass(IntSumReducer.class);
    job.setNumReduceTasks(3);
    return job;
  }

  private static void compressedText(Suite suite) throws Exception {
    Job job = wordCount(suite, "zipped");
    FileOutputFormat.setOutputCompressorClass(job, GzipCodec.class);
    job.getConfiguration().setBoolean(MRJobConfig.MAP_OUTPUT_COMPRESS, true);
    suite.finish(job);
  }

  static final class Places extends Mapper<LongWritable, Text, Text, Text> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      FileSplit split = (FileSplit) context.getInputSplit();
      int task = context.getConfiguration().getInt(MRJobConfig.TASK_PARTITION, -1);
      context.write(
          new Text(task + " " + split.getPath().getName() + " " + split.getStart() + " " + offset),
          line);
    }
  }

  private static void mapOnly(Suite suite) throws Exception {
    Job job = suite.job("text", Text.class, Text.class);
    job.setMapperClass(Places.class);
    job.setNumReduceTasks(0);
    FileInputFormat.setMaxInputSplitSize(job, 9000);
    suite.finish(job);
  }

  /** Takes two lines at a time, and stops early. */
  static final class FirstPairs extends Mapper<LongWritable, Text, Text, IntWritable> {
    @Override
    public void run(Context context) throws IOException, InterruptedException {
      for (int pairs = 0; pairs < 20 && context.nextKeyValue(); pairs++) {
        String first = context.getCurrentValue().toString();
        if (context.nextKeyValue()) {
          context.write(new Text(first), new IntWritable(context.getCurrentValue().getLength()));
        }
      }
    }
  }

  /** Reads pairs with no regard for groups, and stops early. */
  static final class FirstKeys extends Reducer<Text, IntWritable, Text, IntWritable> {
    @Override
    public void run(Context context) throws IOException, InterruptedException {
      for (int pairs = 0; pairs < 15 && context.nextKeyValue(); pairs++) {
        context.write(context.getCurrentKey(), new IntWritable(pairs));
      }
    }
  }

  private static void ownRun(Suite suite) throws Exception {
    Job job = suite.job("text", Text.class, IntWritable.class);
    job.setMapperClass(FirstPairs.class);
    job.setReducerClass(FirstKeys.class);
    job.setNumReduceTasks(2);
    suite.finish(job);
  }

  private static void multithreaded(Suite suite) throws Exception {
    Job job = wordCount(suite);
    job.setMapperClass(MultithreadedMapper.class);
    MultithreadedMapper.setMapperClass(job, TokenCounterMapper.class);
    MultithreadedMapper.setNumberOfThreads(job, 3);
    suite.finish(job);
  }

  static final class Suffix extends Mapper<Text, IntWritable, Text, IntWritable> {
    @Override
    protected void map(Text word, IntWritable count, Context context)
        throws IOException, InterruptedException {
      context.write(new Text(word + context.getConfiguration().get("suffix")), count);
    }
  }

  private static Configuration suffix(String text) {
    Configuration conf = new Configuration(false);
    conf.set("suffix", text);
    return conf;
  }

  private static void chain(Suite suite) throws Exception {
    Job job = suite.job("text", Text.class, IntWritable.class);
    Class<Text> word = Text.class;
    Class<IntWritable> count = IntWritable.class;
    ChainMapper.addMapper(job, TokenCounterMapper.class, Object.class, word, word, count, null);
    ChainMapper.addMapper(job, Suffix.class, word, count, word, count, suffix("-mapped"));
    ChainReducer.setReducer(job, IntSumReducer.class, word, count, word, count, null);
    ChainReducer.addMapper(job, Suffix.class, word, count, word, count, suffix("-reduced"));
    job.setCombinerClass(IntSumReducer.class);
    suite.finish(job);
  }

  /** The second job reads the first one's output, and takes a setting from its counters. */
  private static void twoJobs(Suite suite) throws Exception {
    Job first = wordCount(suite);
    Path counts = new Path(suite.output, "counts");
    FileOutputFormat.setOutputPath(first, counts);
    first.setOutputFormatClass(SequenceFileOutputFormat.class);
    long words = suite.finish(first).findCounter(TaskCounter.MAP_OUTPUT_RECORDS).getValue();

    Job second = suite.job(null, Text.class, IntWritable.class);
    second.setInputFormatClass(SequenceFileInputFormat.class);
    FileInputFormat.addInputPath(second, counts);
    FileOutputFormat.setOutputPath(second, new Path(suite.output, "shares"));
    second.getConfiguration().set("suffix", " of " + words);
    second.setMapperClass(Suffix.class);
    suite.finish(second);
  }

  private static void sideBySide(Suite suite) throws Exception {
    List<Job> jobs = List.of(wordCount(suite), wordCount(suite, "zipped"));
    for (Job job : jobs) {
      FileOutputFormat.setOutputPath(job, new Path(suite.output, "job" + jobs.indexOf(job)));
      job.submit();
    }
    for (Job job : jobs) {
      suite.finish(job);
    }
  }

  /** Nothing is at these addresses, and sheaf must not look there. */
  private static void clusterSettings(Suite suite) throws Exception {
    suite.getConf().set("fs.defaultFS", "nowhere://cluster");
    suite.getConf().set("mapreduce.framework.name", "none");
    suite.finish(wordCount(suite));
  }
}
