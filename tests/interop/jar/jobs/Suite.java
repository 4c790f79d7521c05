package jobs;

import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobClient;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.CounterGroup;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/**
 * {@code Suite [HADOOP OPTION...] INPUT OUTPUT NAME...} runs the named programs, which know nothing
 * of sheaf. Each writes OUTPUT/NAME, and its jobs' counters to OUTPUT/NAME.counters.
 */
public final class Suite extends Configured implements Tool {
  interface Program {
    void run(Suite suite) throws Exception;
  }

  private final Map<String, Program> programs = new TreeMap<>();
  private final List<String> counters = new ArrayList<>();
  Path input;
  Path output;

  public static void main(String[] arguments) throws Exception {
    System.exit(ToolRunner.run(new Suite(), arguments));
  }

  @Override
  public int run(String[] arguments) throws Exception {
    Counting.addTo(programs);
    Sorting.addTo(programs);
    Formats.addTo(programs);
    SideData.addTo(programs);
    OldJobs.addTo(programs);
    State.addTo(programs);
    Faults.addTo(programs);
    input = new Path(arguments[0]);
    for (String name : List.of(arguments).subList(2, arguments.length)) {
      output = new Path(arguments[1], name);
      counters.clear();
      try {
        programs.get(name).run(this);
      } catch (JobFailed e) {
        return 3;
      }
      Files.write(java.nio.file.Path.of(output + ".counters"), counters);
    }
    return 0;
  }

  static final class JobFailed extends Exception {
    private static final long serialVersionUID = 1;
  }

  /** A job that reads this directory of the input. */
  Job job(String directory, Class<?> key, Class<?> value) throws Exception {
    Job job = Job.getInstance(new Configuration(getConf()), output.getName());
    job.setJarByClass(Suite.class);
    if (directory != null) {
      FileInputFormat.addInputPath(job, new Path(input, directory));
    }
    FileOutputFormat.setOutputPath(job, output);
    job.setOutputKeyClass(key);
    job.setOutputValueClass(value);
    return job;
  }

  JobConf oldJob(String directory, Class<?> key, Class<?> value) throws Exception {
    return new JobConf(job(directory, key, value).getConfiguration());
  }

  Counters finish(Job job) throws Exception {
    if (!job.waitForCompletion(false)) {
      throw new JobFailed();
    }
    return note(job.getCounters());
  }

  void finish(JobConf job) throws Exception {
    note(new Counters(JobClient.runJob(job).getCounters()));
  }

  Counters note(Counters all) {
    List<String> lines = new ArrayList<>();
    for (CounterGroup group : all) {
      for (Counter counter : group) {
        lines.add(group.getName() + "\t" + counter.getName() + "\t" + counter.getValue());
      }
    }
    lines.sort(null);
    counters.addAll(lines);
    return all;
  }
}
