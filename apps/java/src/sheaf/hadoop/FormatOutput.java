package sheaf.hadoop;

import java.io.IOException;
import org.apache.hadoop.mapred.FileOutputFormat;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormatCounter;

/** Counts what goes to the job's own RecordWriter. */
abstract class FormatOutput extends Output {
  private final Tally records;
  private final Tally bytes;
  private final FileTraffic traffic;

  FormatOutput(Task task, boolean writesFiles) throws IOException {
    boolean isMap = task instanceof MapTask;
    records =
        task.reporter.tally(
            isMap ? TaskCounter.MAP_OUTPUT_RECORDS : TaskCounter.REDUCE_OUTPUT_RECORDS);
    bytes = task.reporter.tally(FileOutputFormatCounter.BYTES_WRITTEN);
    traffic =
        writesFiles && FileOutputFormat.getOutputPath(task.conf) != null
            ? FileTraffic.of(FileOutputFormat.getOutputPath(task.conf), task.conf)
            : FileTraffic.none();
  }

  abstract void openWriter() throws IOException, InterruptedException;

  abstract void writePair(Object key, Object value) throws IOException, InterruptedException;

  abstract void closeWriter() throws IOException, InterruptedException;

  final Output open() throws IOException, InterruptedException {
    long before = traffic.bytes();
    openWriter();
    bytes.count += traffic.bytes() - before;
    return this;
  }

  @Override
  public final synchronized void write(Object key, Object value)
      throws IOException, InterruptedException {
    long before = traffic.bytes();
    writePair(key, value);
    bytes.count += traffic.bytes() - before;
    records.count++;
  }

  @Override
  final synchronized void close() throws IOException, InterruptedException {
    long before = traffic.bytes();
    closeWriter();
    bytes.count += traffic.bytes() - before;
  }
}
