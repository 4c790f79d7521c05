package sheaf.hadoop;

import java.io.IOException;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.TaskType;

/** Runs a reducer over one partition. */
final class ReduceTask extends Task {
  private PairReader pairs;

  ReduceTask(Run run, TaskLoader loader, long channel, int partition) {
    super(run, loader, channel, TaskType.REDUCE, partition);
  }

  @Override
  void work() throws IOException, InterruptedException {
    RawComparator<?> grouping = conf.getOutputValueGroupingComparator();
    pairs = new PairReader(this, channel, grouping);
    reporter.getCounter(TaskCounter.COMBINE_INPUT_RECORDS);
    reporter.getCounter(TaskCounter.COMBINE_OUTPUT_RECORDS);
    Output output = openOutput();
    api.reduce(
        this,
        api.reducerClass(conf),
        pairs,
        output,
        reporter.tally(TaskCounter.REDUCE_INPUT_GROUPS),
        reporter.tally(TaskCounter.REDUCE_INPUT_RECORDS));
    output.close();
  }

  @Override
  String place() {
    return "reduce task "
        + id.getTaskID().getId()
        + " failed"
        + (pairs == null ? "" : pairs.place());
  }
}
