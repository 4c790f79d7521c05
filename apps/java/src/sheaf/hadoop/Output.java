package sheaf.hadoop;

import java.io.IOException;
import java.io.InterruptedIOException;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;

/** Where a mapper, combiner or reducer of either API writes. */
abstract class Output extends RecordWriter<Object, Object>
    implements OutputCollector<Object, Object> {
  void close() throws IOException, InterruptedException {}

  @Override
  public final void collect(Object key, Object value) throws IOException {
    try {
      write(key, value);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }

  @Override
  public final void close(TaskAttemptContext context) throws IOException, InterruptedException {
    close();
  }
}
