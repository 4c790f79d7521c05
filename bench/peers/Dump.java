package peers;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.io.Writable;

/** A file of records written back to back by a DataOutputStream. */
final class Dump implements Closeable {
  private final DataInputStream in;

  Dump(Path file) throws IOException {
    in = new DataInputStream(new BufferedInputStream(Files.newInputStream(file), 1 << 16));
  }

  /** Fills {@code record} with the next one, or returns false at the end of the file. */
  boolean next(Writable record) throws IOException {
    in.mark(1);
    if (in.read() < 0) {
      return false;
    }
    in.reset();
    record.readFields(in);
    return true;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
