package sheaf.hadoop;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/** One run of a job's tasks: the real one, or a trial. The engine's threads call it at once. */
final class Run {
  /** In the order of the same type in C++. */
  enum Purpose {
    /** The run that the driver asked for. */
    OUTPUT,
    /** A trial that writes its files to a scratch directory. */
    TIME,
    /** A trial that hands its result to the engine. */
    COMPARE,
    /** The same, on chosen records. */
    CHECK
  }

  final SubmittedJob job;
  final JobConf conf;
  final Purpose purpose;

  /** How many bytes before each key hold its partition. */
  final int partSize;

  final boolean hasOwnSplits;

  /** A trial writes no file where that could reach beyond its scratch directory. */
  final boolean captures;

  /** Set once a task has failed. The others then ask the engine whether to stop. */
  volatile boolean hasFailed;

  Run(SubmittedJob job, Purpose purpose, int reducers, int partSize, boolean hasOwnSplits) {
    this.job = job;
    this.purpose = purpose;
    this.partSize = partSize;
    this.hasOwnSplits = hasOwnSplits;
    conf = new JobConf(job.conf);
    conf.setNumReduceTasks(reducers);
    captures = purpose != Purpose.OUTPUT && (purpose != Purpose.TIME || !Capture.writesFiles(conf));
    if (purpose != Purpose.OUTPUT) {
      job.removeTrialOutput();
      conf.set(FileOutputFormat.OUTDIR, trialOutput(job).toUri().toString());
      Capture.replaceFormats(conf, !captures);
    }
  }

  static Path trialOutput(SubmittedJob job) {
    return job.directory.resolve("trial");
  }

  /** Each three numbers of {@code slices} are a split or file, a start and an end. */
  void map(long channel, int number, int count, long[] slices) throws Failure {
    execute(loader -> new MapTask(this, loader, channel, number, slices), 1f / count);
  }

  void reduce(long channel, int partition) throws Failure {
    execute(
        loader -> new ReduceTask(this, loader, channel, partition), 1f / conf.getNumReduceTasks());
  }

  /** Describes the first records of a split or file. */
  byte[][] sample(int index, int most) throws Failure {
    List<String> records = new ArrayList<>();
    execute(loader -> new SampleTask(this, loader, index, most, records), 0);
    return SubmittedJob.utf8(records);
  }

  private void execute(Function<TaskLoader, Task> make, float share) throws Failure {
    Task task = null;
    TaskLoader loader = job.classes.acquire();
    Thread thread = Thread.currentThread();
    try {
      thread.setContextClassLoader(loader);
      job.cache.link(); // Another program in this directory may have removed a link that it made.
      task = make.apply(loader);
      task.execute();
      if (purpose == Purpose.OUTPUT) {
        job.progress.add(task.reporter.finish(), task instanceof MapTask, share);
      }
      job.classes.release(loader);
    } catch (Throwable e) {
      Failure.makeRoom();
      hasFailed = true;
      loader.discard();
      throw new Failure(task == null ? "a task could not start" : task.placeOfFailure(), e);
    } finally {
      thread.setContextClassLoader(job.classes.ownLoader());
      Thread.interrupted(); // The thread goes on to other tasks.
    }
  }
}
