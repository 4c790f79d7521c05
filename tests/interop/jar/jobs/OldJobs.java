package jobs;

import java.io.IOException;
import java.util.Iterator;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.KeyValueTextInputFormat;
import org.apache.hadoop.mapred.MapReduceBase;
import org.apache.hadoop.mapred.Mapper;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Partitioner;
import org.apache.hadoop.mapred.Reducer;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.TextInputFormat;
import org.apache.hadoop.mapred.TextOutputFormat;
import org.apache.hadoop.mapred.lib.ChainMapper;
import org.apache.hadoop.mapred.lib.LongSumReducer;
import org.apache.hadoop.mapred.lib.MultipleInputs;
import org.apache.hadoop.mapred.lib.MultipleOutputs;
import org.apache.hadoop.mapred.lib.NLineInputFormat;
import org.apache.hadoop.mapred.lib.TokenCountMapper;

/** Jobs in the mapred API. */
final class OldJobs {
  private OldJobs() {}

  static void addTo(Map<String, Suite.Program> programs) {
    programs.put("old-wordcount", suite -> suite.finish(wordCount(suite, "text")));
    programs.put("old-secondary-sort", OldJobs::secondarySort);
    programs.put("old-map-only", suite -> suite.finish(mapOnly(suite, "text")));
    programs.put("old-multiple", OldJobs::multiple);
    programs.put("old-chain", OldJobs::chain);
    programs.put("old-tree", suite -> suite.finish(mapOnly(suite, "tree")));
  }

  private static JobConf wordCount(Suite suite, String input) throws Exception {
    JobConf job = suite.oldJob(input, Text.class, LongWritable.class);
    job.setMapperClass(TokenCountMapper.class);
    job.setCombinerClass(LongSumReducer.class);
    job.setReducerClass(LongSumReducer.class);
    job.setNumReduceTasks(2);
    return job;
  }

  static final class Readings extends MapReduceBase
      implements Mapper<Text, Text, Sorting.Reading, Text> {
    @Override
    public void map(
        Text station, Text rest, OutputCollector<Sorting.Reading, Text> output, Reporter reporter)
        throws IOException {
      Sorting.Reading key = new Sorting.Reading();
      key.station = station.toString();
      key.time = Integer.parseInt(rest.toString().split("\t")[0]);
      output.collect(key, rest);
      reporter.incrCounter("stations", key.station, 1);
    }
  }

  static final class ToStation extends MapReduceBase implements Partitioner<Sorting.Reading, Text> {
    @Override
    public int getPartition(Sorting.Reading key, Text value, int parts) {
      return key.station.charAt(0) % parts;
    }
  }

  /** Leaves most values unread. */
  static final class Latest extends MapReduceBase
      implements Reducer<Sorting.Reading, Text, Sorting.Reading, Text> {
    @Override
    public void reduce(
        Sorting.Reading key,
        Iterator<Text> values,
        OutputCollector<Sorting.Reading, Text> output,
        Reporter reporter)
        throws IOException {
      for (int count = 0; count < 3 && values.hasNext(); count++) {
        output.collect(key, values.next());
      }
    }
  }

  private static void secondarySort(Suite suite) throws Exception {
    JobConf job = suite.oldJob("readings", Sorting.Reading.class, Text.class);
    job.setInputFormat(KeyValueTextInputFormat.class);
    job.setMapperClass(Readings.class);
    job.setPartitionerClass(ToStation.class);
    job.setOutputValueGroupingComparator(Sorting.ByStation.class);
    job.setReducerClass(Latest.class);
    job.setNumReduceTasks(2);
    suite.finish(job);
  }

  /** Writes once more from close(), as jobs in this API do. */
  static final class Places extends MapReduceBase
      implements Mapper<LongWritable, Text, Text, Text> {
    private JobConf job;
    private OutputCollector<Text, Text> last;
    private int lines;

    @Override
    public void configure(JobConf conf) {
      job = conf;
    }

    @Override
    public void map(
        LongWritable offset, Text line, OutputCollector<Text, Text> output, Reporter reporter)
        throws IOException {
      String configured = new Path(job.get("map.input.file")).getName();
      output.collect(
          new Text(configured + " " + ((FileSplit) reporter.getInputSplit()).getPath().getName()),
          line);
      last = output;
      lines++;
    }

    @Override
    public void close() throws IOException {
      if (last != null) {
        last.collect(new Text("lines"), new Text(Integer.toString(lines)));
      }
    }
  }

  private static JobConf mapOnly(Suite suite, String input) throws Exception {
    JobConf job = suite.oldJob(input, Text.class, Text.class);
    job.setInputFormat(NLineInputFormat.class);
    job.setInt("mapreduce.input.lineinputformat.linespermap", 400);
    job.setMapperClass(Places.class);
    job.setNumReduceTasks(0);
    return job;
  }

  static final class Copier extends LongSumReducer<Text> {
    private MultipleOutputs outputs;

    @Override
    public void configure(JobConf job) {
      outputs = new MultipleOutputs(job);
    }

    @Override
    @SuppressWarnings("unchecked")
    public void reduce(
        Text word,
        Iterator<LongWritable> counts,
        OutputCollector<Text, LongWritable> output,
        Reporter reporter)
        throws IOException {
      super.reduce(
          word,
          counts,
          word.getLength() > 3 ? outputs.getCollector("long", reporter) : output,
          reporter);
    }

    @Override
    public void close() throws IOException {
      outputs.close();
    }
  }

  private static void multiple(Suite suite) throws Exception {
    JobConf job = wordCount(suite, null);
    MultipleInputs.addInputPath(
        job, new Path(suite.input, "text"), TextInputFormat.class, TokenCountMapper.class);
    MultipleInputs.addInputPath(
        job, new Path(suite.input, "pairs"), KeyValueTextInputFormat.class, TokenCountMapper.class);
    MultipleOutputs.addNamedOutput(
        job, "long", TextOutputFormat.class, Text.class, LongWritable.class);
    job.setReducerClass(Copier.class);
    suite.finish(job);
  }

  @SuppressWarnings({"unchecked", "rawtypes"})
  private static void chain(Suite suite) throws Exception {
    JobConf job = wordCount(suite, "text");
    ChainMapper.addMapper(
        job,
        Places.class,
        LongWritable.class,
        Text.class,
        Text.class,
        Text.class,
        true,
        new JobConf(false));
    ChainMapper.addMapper(
        job,
        (Class) TokenCountMapper.class,
        Text.class,
        Text.class,
        Text.class,
        LongWritable.class,
        false,
        new JobConf(false));
    suite.finish(job);
  }
}
