package peers;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/** Hadoop's LocalJobRunner, tuned as an expert would for one machine. */
final class LocalJob {
  private LocalJob() {}

  static Job create(String input, String output) throws IOException {
    int cores = Runtime.getRuntime().availableProcessors();
    Configuration conf = FastFileSystem.use(new Configuration());
    conf.set("hadoop.tmp.dir", System.getProperty("java.io.tmpdir"));
    conf.set("mapreduce.jobtracker.staging.root.dir", "${hadoop.tmp.dir}/staging");
    // The defaults are one task at a time, and five seconds between looks at whether it is done.
    conf.setInt("mapreduce.local.map.tasks.maximum", cores);
    conf.setInt("mapreduce.local.reduce.tasks.maximum", cores);
    conf.setInt("mapreduce.client.completion.pollinterval", 20);
    conf.setInt("mapreduce.client.progressmonitor.pollinterval", 20);

    Job job = Job.getInstance(conf);
    FileInputFormat.addInputPath(job, new Path(input));
    FileInputFormat.setInputDirRecursive(job, true);
    FileInputFormat.setMaxInputSplitSize(job, 64 << 20);
    FileOutputFormat.setOutputPath(job, new Path(output));
    return job;
  }

  static void run(Job job) throws Exception {
    if (!job.waitForCompletion(false)) {
      throw new IOException("the job failed: " + job.getStatus().getFailureInfo());
    }
  }
}
