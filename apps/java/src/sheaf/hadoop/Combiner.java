package sheaf.hadoop;

import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;

/** Runs a map task's combiner, with that task's classes and configuration. */
final class Combiner {
  private static final String OLD_KEY = "mapred.combiner.class";

  private Combiner() {}

  static boolean isSet(JobConf conf) {
    return conf.get(OLD_KEY) != null || conf.get(MRJobConfig.COMBINE_CLASS_ATTR) != null;
  }

  /** The engine calls this from inside a call that the task has made through its own channel. */
  static void combine(Task task, long address) throws Failure {
    PairReader pairs = null;
    try (Channel channel = new Channel(task, address)) {
      boolean isOld = task.conf.get(OLD_KEY) != null;
      Api api = isOld ? new OldApi() : new NewApi();
      Class<?> type = task.conf.getClass(isOld ? OLD_KEY : MRJobConfig.COMBINE_CLASS_ATTR, null);
      pairs = new PairReader(task, channel, task.conf.getCombinerKeyGroupingComparator());
      Tally written = task.reporter.tally(TaskCounter.COMBINE_OUTPUT_RECORDS);
      Tally read = task.reporter.tally(TaskCounter.COMBINE_INPUT_RECORDS);
      PairWriter writer = new PairWriter(task, channel, written, new Tally());
      // As in Hadoop, each partition has its own instance, and keeps whatever that writes.
      while (pairs.hasPair()) {
        api.reduce(task, type, pairs, writer.outputTo(pairs.partition()), new Tally(), read);
        pairs.nextPartition();
      }
      writer.flush();
    } catch (Throwable e) {
      Failure.makeRoom();
      int number = task.id.getTaskID().getId();
      throw new Failure(
          "the combiner of map task " + number + " failed" + (pairs == null ? "" : pairs.place()),
          e);
    }
  }
}
