package sheaf.hadoop;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleSupplier;
import org.apache.hadoop.mapred.Counters;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.StatusReporter;
import org.apache.hadoop.mapreduce.TaskCounter;

/** A task's counters and progress, for both APIs. */
final class TaskReporter extends StatusReporter implements Reporter {
  private final Counters counters = new Counters();
  private final List<Map.Entry<Counters.Counter, Tally>> tallies = new ArrayList<>();
  volatile InputSplit split;
  volatile DoubleSupplier progress = () -> 0;

  /** A tally that adds to this counter whenever the job's code may look at that. */
  synchronized Tally tally(Enum<?> name) {
    Tally tally = new Tally();
    tallies.add(Map.entry(counters.findCounter(name), tally));
    return tally;
  }

  synchronized void publish() {
    for (Map.Entry<Counters.Counter, Tally> entry : tallies) {
      Tally tally = entry.getValue();
      long count = tally.count;
      entry.getKey().increment(count - tally.published);
      tally.published = count;
    }
  }

  Counters finish() {
    publish();
    return counters;
  }

  @Override
  public Counters.Counter getCounter(Enum<?> name) {
    if (name instanceof TaskCounter) {
      publish();
    }
    return name == null ? null : counters.findCounter(name);
  }

  @Override
  public Counters.Counter getCounter(String group, String name) {
    if (group.startsWith("org.apache.hadoop.mapred")) {
      publish();
    }
    return counters.findCounter(group, name);
  }

  @Override
  public void incrCounter(Enum<?> name, long amount) {
    counters.incrCounter(name, amount);
  }

  @Override
  public void incrCounter(String group, String name, long amount) {
    counters.incrCounter(group, name, amount);
  }

  @Override
  public InputSplit getInputSplit() {
    if (split == null) {
      throw new UnsupportedOperationException("only a map task has an input split");
    }
    return split;
  }

  @Override
  public float getProgress() {
    return (float) progress.getAsDouble();
  }

  @Override
  public void progress() {}

  @Override
  public void setStatus(String status) {}
}
