package sheaf.hadoop;

import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.TaskType;

/** Runs a mapper over some slices of the input. */
class MapTask extends Task {
  private final long[] slices;
  private Records records;

  MapTask(Run run, TaskLoader loader, long channel, int number, long[] slices) {
    super(run, loader, channel, TaskType.MAP, number);
    this.slices = slices;
  }

  @Override
  final void work() throws IOException, InterruptedException {
    Output output = null;
    // MultipleInputs may give the files of one directory to several mappers.
    for (List<Records.Portion> portions : portionsByMapper()) {
      records = api.openInput(this, portions);
      output = output == null ? openMapOutput() : output;
      map(records, output);
      records.close();
    }
    output.close();
  }

  @Override
  final void closeInput() throws IOException {
    if (records != null) {
      records.closeReader();
    }
  }

  Output openMapOutput() throws IOException, InterruptedException {
    return conf.getNumReduceTasks() == 0 ? openOutput() : new ShuffleOutput(this);
  }

  void map(Records input, Output output) throws IOException, InterruptedException {
    input.map(output);
  }

  /** Under --check, the start and end of a slice count records and not bytes. */
  boolean choosesRecords() {
    return run.purpose == Run.Purpose.CHECK;
  }

  @Override
  final String place() {
    return "map task "
        + id.getTaskID().getId()
        + " failed"
        + (records == null ? "" : records.place());
  }

  private Iterable<List<Records.Portion>> portionsByMapper() throws IOException {
    Map<Object, List<Records.Portion>> byTag = new LinkedHashMap<>();
    for (int at = 0; at < slices.length; ) {
      int index = (int) slices[at];
      List<Object> splits =
          choosesRecords()
              ? splitsOf(index, 0, Long.MAX_VALUE)
              : splitsOf(index, slices[at + 1], slices[at + 2]);
      BitSet chosen = choosesRecords() ? new BitSet() : null;
      do {
        if (chosen != null) {
          chosen.set((int) slices[at + 1], (int) slices[at + 2]);
        }
        at += 3;
      } while (chosen != null && at < slices.length && slices[at] == index);
      for (Object split : splits) {
        byTag
            .computeIfAbsent(Splits.tagOf(split), tag -> new ArrayList<>())
            .add(new Records.Portion(split, chosen));
      }
    }
    return byTag.values();
  }

  private List<Object> splitsOf(int index, long start, long end) throws IOException {
    JobInput input = run.job.input;
    if (!run.hasOwnSplits) {
      return input.splitsOf(index, start, end, conf);
    }
    reporter.incrCounter(TaskCounter.SPLIT_RAW_BYTES, input.serializedSize(index));
    return List.of(input.split(index, conf));
  }
}
