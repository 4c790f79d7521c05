package sheaf.hadoop;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.lib.input.CombineFileSplit;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormatCounter;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;

/**
 * The records that one mapper reads, from one split after another. Each API supplies the reader.
 */
abstract class Records {
  /** A split, and the numbers of its file's records that --check has chosen, or null for all. */
  static final class Portion {
    final Object split;
    final BitSet chosen;

    Portion(Object split, BitSet chosen) {
      this.split = split;
      this.chosen = chosen;
    }
  }

  private static final Pattern KEYED_BY_OFFSET =
      Pattern.compile("org\\.apache\\.hadoop\\..*\\.((Combine)?Text|NLine|FixedLength)InputFormat");
  private static final int RECORDS_BETWEEN_REPORTS = 1 << 14;

  final Task task;
  private final Iterator<Portion> rest;
  private final Tally records;
  private final Tally bytes;
  private Portion portion;
  private FileTraffic traffic;
  private boolean keysAreOffsets;
  private boolean isOpen;
  private boolean isInReader;
  private boolean hasEnded;
  private long number;
  private long offset;
  private long reportedBytes;

  Records(Task task, List<Portion> portions) {
    this.task = task;
    rest = portions.iterator();
    records = task.reporter.tally(TaskCounter.MAP_INPUT_RECORDS);
    bytes = task.reporter.tally(FileInputFormatCounter.BYTES_READ);
    task.reporter.progress = this::progress;
  }

  /** Runs a fresh mapper over all the records. */
  abstract void map(Output output) throws IOException, InterruptedException;

  /** Makes next() ready for a caller that is not a mapper. */
  abstract void start(Output output) throws IOException, InterruptedException;

  abstract Object key() throws IOException, InterruptedException;

  abstract Object value() throws IOException, InterruptedException;

  abstract void openReader(Object split) throws IOException, InterruptedException;

  abstract boolean read() throws IOException, InterruptedException;

  abstract float readerProgress() throws IOException, InterruptedException;

  abstract long splitLength() throws IOException, InterruptedException;

  abstract void closeReader() throws IOException;

  final Object split() {
    return portion.split;
  }

  final boolean keysAreOffsets() {
    return keysAreOffsets;
  }

  final void openNext() throws IOException, InterruptedException {
    BitSet earlier = portion == null ? null : portion.chosen;
    portion = rest.next();
    number = earlier != null && earlier == portion.chosen ? number : 0;
    offset = -1;
    reportedBytes = 0;
    Class<?> format = Splits.formatOf(portion.split, task.conf);
    keysAreOffsets = KEYED_BY_OFFSET.matcher(format.getName()).matches();
    Optional<FileSplit> file = Splits.asFile(portion.split);
    traffic =
        file.isPresent() ? FileTraffic.of(file.get().getPath(), task.conf) : FileTraffic.none();
    long before = traffic.bytes();
    openReader(portion.split);
    bytes.count += traffic.bytes() - before;
    isOpen = true;
  }

  /** The last reader stays open, since a mapper may still ask it for its last record. */
  final boolean next() throws IOException, InterruptedException {
    while (!hasEnded) {
      task.stopIfAsked();
      if (readCounted()) {
        if (portion.chosen == null || portion.chosen.get((int) number - 1)) {
          records.count++;
          return true;
        }
      } else if (rest.hasNext()) {
        close();
        openNext();
      } else {
        hasEnded = true;
        task.reporter.publish();
      }
    }
    return false;
  }

  final void close() throws IOException, InterruptedException {
    report(1);
    isOpen = false;
    long before = traffic.bytes();
    closeReader();
    bytes.count += traffic.bytes() - before;
  }

  /** The end of a message about a failure. */
  final String place() {
    if (portion == null) {
      return "";
    }
    Object split = Splits.untagged(portion.split);
    String name = Splits.name(split, task.id.getTaskID().getId());
    FileSplit range = Splits.asFile(split).orElse(null);
    if (range != null) {
      name = Splits.shown(range.getPath());
    } else if (split instanceof CombineFileSplit
        && task.conf.get(MRJobConfig.MAP_INPUT_FILE) != null) {
      name = Splits.shown(new Path(task.conf.get(MRJobConfig.MAP_INPUT_FILE)));
    }
    if (hasEnded || number == 0) {
      return (hasEnded ? " after the last record of " : " before the first record of ") + name;
    }
    String relation = isInReader ? ", after the record at byte " : ", at byte ";
    if (offset >= 0) {
      return " in " + name + relation + offset;
    }
    String record = (isInReader ? ", after record " : ", at record ") + number;
    if (range == null) {
      return " in " + name + record + " of the split";
    }
    // Other readers do not say where a record starts, but their progress says how far they are.
    return String.format(
        " in %s%s%s, having read to about byte %d",
        name,
        record,
        range.getStart() > 0 ? " from byte " + range.getStart() : "",
        range.getStart() + Math.round(progressOrZero() * range.getLength()));
  }

  private boolean readCounted() throws IOException, InterruptedException {
    if (portion.chosen != null && number >= portion.chosen.length()) {
      return false;
    }
    long before = traffic.bytes();
    isInReader = true;
    boolean hasRecord = read();
    isInReader = false;
    bytes.count += traffic.bytes() - before;
    if (hasRecord) {
      offset = keysAreOffsets ? ((LongWritable) key()).get() : -1;
      if (++number % RECORDS_BETWEEN_REPORTS == 0) {
        report(readerProgress());
      }
    }
    return hasRecord;
  }

  private void report(double share) throws IOException, InterruptedException {
    long done = Math.round(share * splitLength());
    if (task.run.purpose == Run.Purpose.OUTPUT && done > reportedBytes) {
      task.channel.poll(done - reportedBytes);
      reportedBytes = done;
    }
  }

  private double progress() {
    try {
      return isOpen ? readerProgress() : 1;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return 0;
    }
  }

  private double progressOrZero() {
    try {
      return progress();
    } catch (RuntimeException e) {
      return 0; // The reader may be what has failed.
    }
  }
}
