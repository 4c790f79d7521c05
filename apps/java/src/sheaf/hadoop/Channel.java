package sheaf.hadoop;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;

/**
 * A task's way to the engine, for as long as the engine's call into the task lasts. Any thread may
 * use it, since a mapper may start threads of its own.
 */
final class Channel implements AutoCloseable {
  private final Task task;
  private long address;

  Channel(Task task, long address) {
    this.task = task;
    this.address = address;
  }

  /** Hands over pairs, as PairWriter lays them out. A combiner may run before it returns. */
  synchronized void emit(byte[] pairs, int size) throws IOException {
    Engine.emit(address(), task, pairs, size);
  }

  /** Runs the combiner over the pairs that it has not yet seen. */
  synchronized void combine() throws IOException {
    Engine.combine(address(), task);
  }

  /** The next sorted pairs, as PairReader expects them. They are in {@code reuse} if they fit. */
  synchronized byte[] fill(byte[] reuse) throws IOException {
    return Engine.fill(address(), reuse);
  }

  /** Adds to the result that a trial compares. */
  synchronized void capture(boolean isMain, String key, String value) throws IOException {
    Engine.capture(address(), isMain, key.getBytes(UTF_8), value.getBytes(UTF_8));
  }

  /** Reports progress, and throws if the job has failed. */
  synchronized void poll(long bytesRead) throws IOException {
    Engine.poll(address(), bytesRead);
  }

  @Override
  public synchronized void close() {
    address = 0;
  }

  private long address() throws IOException {
    if (address == 0) {
      throw new IOException("a thread uses the context of a task that has ended");
    }
    return address;
  }
}
