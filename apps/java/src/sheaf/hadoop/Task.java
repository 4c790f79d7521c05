package sheaf.hadoop;

import java.io.IOException;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.FileOutputCommitter;
import org.apache.hadoop.mapred.FileOutputFormat;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.TaskAttemptContext;
import org.apache.hadoop.mapred.TaskAttemptContextImpl;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.TaskType;

/** What map and reduce tasks have in common: a configuration, counters and a committer. */
abstract class Task {
  final Run run;
  final JobConf conf;
  final TaskAttemptID id;
  final Api api;
  final Channel channel;
  final TaskReporter reporter = new TaskReporter();
  OutputCommitter committer;

  /** Taken before the input is closed. */
  private String failedAt;

  private Output output;

  Task(Run run, TaskLoader loader, long channel, TaskType type, int number) {
    this.run = run;
    this.channel = new Channel(this, channel);
    id = new TaskAttemptID(run.job.id.getJtIdentifier(), run.job.id.getId(), type, number, 0);
    conf = new JobConf(run.conf);
    conf.setClassLoader(loader);
    conf.set(MRJobConfig.ID, id.getJobID().toString());
    conf.set(MRJobConfig.TASK_ID, id.getTaskID().toString());
    conf.set(MRJobConfig.TASK_ATTEMPT_ID, id.toString());
    conf.setBoolean(MRJobConfig.TASK_ISMAP, type == TaskType.MAP);
    conf.setInt(MRJobConfig.TASK_PARTITION, number);
    conf.setBoolean(MRJobConfig.SKIP_RECORDS, false);
    api = Api.of(conf, type == TaskType.MAP);
  }

  abstract void work() throws IOException, InterruptedException;

  /** After a failure. */
  void closeInput() throws IOException {}

  /** Where the task is, for a message about its failure. */
  abstract String place();

  final void execute() throws IOException, InterruptedException {
    try (channel) {
      TaskAttemptContext context = new TaskAttemptContextImpl(conf, id);
      committer = api.committer(conf, id);
      setWorkDirectory(context);
      committer.setupTask(context);
      Capture.enter(this);
      try {
        work();
      } catch (Throwable e) {
        Failure.makeRoom();
        failedAt = place();
        abort(context);
        throw e;
      } finally {
        Capture.leave(this);
      }
      if (run.purpose == Run.Purpose.OUTPUT && committer.needsTaskCommit(context)) {
        committer.commitTask(context);
      }
    }
  }

  final String placeOfFailure() {
    return failedAt == null ? place() : failedAt;
  }

  /** Where the task's result goes. */
  final Output openOutput() throws IOException, InterruptedException {
    output = run.captures ? Capture.mainOutput(this) : api.openOutput(this);
    return output;
  }

  /** It is quick enough to call for each record. */
  final void stopIfAsked() throws IOException {
    if (run.job.progress.isKilled()) {
      throw new IOException("the job was killed");
    }
    if (run.hasFailed) {
      channel.poll(0);
    }
  }

  private void setWorkDirectory(TaskAttemptContext context) throws IOException {
    Path output = FileOutputFormat.getOutputPath(conf);
    if (committer instanceof FileOutputCommitter && output != null) {
      output = ((FileOutputCommitter) committer).getTaskAttemptPath(context);
    }
    if (output != null) {
      FileOutputFormat.setWorkOutputPath(conf, output);
    }
  }

  private void abort(TaskAttemptContext context) {
    for (AutoCloseable step :
        List.<AutoCloseable>of(
            this::closeInput, this::closeOutput, () -> committer.abortTask(context))) {
      try {
        step.close();
      } catch (Exception e) {
        continue; // The first failure is the one to tell.
      }
    }
  }

  private void closeOutput() throws IOException, InterruptedException {
    if (output != null) {
      output.close();
    }
  }
}
