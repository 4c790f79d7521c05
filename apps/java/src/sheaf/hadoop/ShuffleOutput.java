package sheaf.hadoop;

import java.io.IOException;
import java.util.function.ToIntBiFunction;
import org.apache.hadoop.mapreduce.TaskCounter;

/** Partitions a mapper's pairs and hands them to the engine. */
final class ShuffleOutput extends Output {
  private final Task task;
  private final int partitions;
  private final ToIntBiFunction<Object, Object> partitioner;
  private final Thread owner = Thread.currentThread();
  private final PairWriter own;

  /** For threads that the mapper starts, so that the usual case takes no lock. */
  private PairWriter shared;

  ShuffleOutput(Task task) throws IOException {
    this.task = task;
    partitions = task.conf.getNumReduceTasks();
    partitioner = partitions > 1 ? task.api.partitioner(task.conf) : null;
    own = newWriter();
    task.reporter.getCounter(TaskCounter.COMBINE_INPUT_RECORDS);
  }

  @Override
  public void write(Object key, Object value) throws IOException {
    int partition = partitioner == null ? 0 : partitioner.applyAsInt(key, value);
    if (partition < 0 || partition >= partitions) {
      throw new IOException(
          "the partitioner chose " + partition + " of " + partitions + " for the key " + key);
    }
    if (Thread.currentThread() == owner) {
      own.write(partition, key, value);
    } else {
      writeShared(partition, key, value);
    }
  }

  @Override
  synchronized void close() throws IOException {
    if (shared != null) {
      shared.flush();
    }
    own.flush();
    task.channel.combine();
  }

  private synchronized void writeShared(int partition, Object key, Object value)
      throws IOException {
    shared = shared == null ? newWriter() : shared;
    shared.write(partition, key, value);
  }

  private PairWriter newWriter() throws IOException {
    return new PairWriter(
        task,
        task.channel,
        task.reporter.tally(TaskCounter.MAP_OUTPUT_RECORDS),
        task.reporter.tally(TaskCounter.MAP_OUTPUT_BYTES));
  }
}
