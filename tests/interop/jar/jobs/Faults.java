package jobs;

import java.io.IOException;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;

/** Jobs that fail, and jobs whose results are not to be trusted. */
final class Faults {
  private Faults() {}

  static void addTo(Map<String, Suite.Program> programs) {
    programs.put("fails", suite -> suite.finish(failing(suite)));
    programs.put("killed", Faults::killed);
    programs.put(
        "not-awaited",
        suite -> {
          failing(suite).submit();
          System.exit(0);
        });
    programs.put("mean", suite -> byStation(suite, Mean.class, Mean.class));
    programs.put("first-value", suite -> byStation(suite, null, First.class));
  }

  /** Goes wrong at the place that "fault.at" names, in the way that "fault" does. */
  static void strike(String place, Configuration conf) throws InterruptedException {
    if (!place.equals(conf.get("fault.at"))) {
      return;
    }
    switch (conf.get("fault", "throw")) {
      case "exit":
        System.exit(0);
        break;
      case "halt":
        Runtime.getRuntime().halt(0);
        break;
      case "memory":
        for (List<long[]> all = new LinkedList<>(); ; ) {
          all.add(new long[100]);
        }
      case "wait":
        System.out.println(ProcessHandle.current().pid());
        Thread.sleep(conf.getLong("fault.milliseconds", 600_000));
        break;
      default:
        throw new IllegalStateException("struck on purpose");
    }
  }

  static final class Lines extends Mapper<LongWritable, Text, Text, IntWritable> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      strike("map " + line, context.getConfiguration());
      context.write(line, new IntWritable(1));
    }
  }

  static final class Keys extends Reducer<Text, IntWritable, Text, IntWritable> {
    @Override
    protected void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      boolean isMap = context.getConfiguration().getBoolean(MRJobConfig.TASK_ISMAP, false);
      strike((isMap ? "combine " : "reduce ") + key, context.getConfiguration());
      context.write(key, new IntWritable(1));
    }
  }

  static final class Order extends Text.Comparator {
    @Override
    public int compare(byte[] a, int aStart, int aSize, byte[] b, int bStart, int bSize) {
      if ("sort".equals(getConf().get("fault.at"))) {
        throw new IllegalStateException("struck on purpose");
      }
      return super.compare(a, aStart, aSize, b, bStart, bSize);
    }
  }

  private static Job failing(Suite suite) throws Exception {
    Job job = suite.job("tree/*/*.txt", Text.class, IntWritable.class);
    job.setMapperClass(Lines.class);
    job.setCombinerClass(Keys.class);
    job.setReducerClass(Keys.class);
    job.setSortComparatorClass(Order.class);
    return job;
  }

  private static void killed(Suite suite) throws Exception {
    Job job = failing(suite);
    job.submit();
    job.killJob();
    job.waitForCompletion(false);
    System.out.println(job.getJobState());
    throw new Suite.JobFailed();
  }

  static final class Stations extends Mapper<LongWritable, Text, Text, DoubleWritable> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      String[] cells = line.toString().split("\t");
      context.write(new Text(cells[0]), new DoubleWritable(Double.parseDouble(cells[2])));
    }
  }

  static final class Mean extends Reducer<Text, DoubleWritable, Text, DoubleWritable> {
    @Override
    protected void reduce(Text key, Iterable<DoubleWritable> values, Context context)
        throws IOException, InterruptedException {
      DoubleSummaryStatistics all = new DoubleSummaryStatistics();
      values.forEach(value -> all.accept(value.get()));
      context.write(key, new DoubleWritable(all.getAverage()));
    }
  }

  static final class First extends Reducer<Text, DoubleWritable, Text, DoubleWritable> {
    @Override
    protected void reduce(Text key, Iterable<DoubleWritable> values, Context context)
        throws IOException, InterruptedException {
      context.write(key, values.iterator().next());
    }
  }

  private static void byStation(
      Suite suite,
      Class<Mean> combiner,
      Class<? extends Reducer<Text, DoubleWritable, Text, DoubleWritable>> reducer)
      throws Exception {
    Job job = suite.job("readings", Text.class, DoubleWritable.class);
    job.setMapperClass(Stations.class);
    if (combiner != null) {
      job.setCombinerClass(combiner);
    }
    job.setReducerClass(reducer);
    suite.finish(job);
  }
}
