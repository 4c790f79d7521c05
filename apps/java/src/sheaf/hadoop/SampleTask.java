package sheaf.hadoop;

import java.io.IOException;
import java.util.List;

/** Reads the first records of a split or file for --check, and runs no mapper. */
final class SampleTask extends MapTask {
  private static final int MOST_CHARACTERS = 1 << 20;

  private final int most;
  private final List<String> described;

  SampleTask(Run run, TaskLoader loader, int index, int most, List<String> described) {
    super(run, loader, 0, 0, new long[] {index, 0, most});
    this.most = most;
    this.described = described;
  }

  @Override
  Output openMapOutput() {
    return Capture.mainOutput(this);
  }

  @Override
  void map(Records input, Output output) throws IOException, InterruptedException {
    input.start(output);
    for (int size = 0; described.size() < most && size < MOST_CHARACTERS && input.next(); ) {
      String value = Capture.show(input.value());
      described.add(input.keysAreOffsets() ? value : Capture.show(input.key()) + "\t" + value);
      size += value.length();
    }
  }
}
