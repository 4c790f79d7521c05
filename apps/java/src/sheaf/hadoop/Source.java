package sheaf.hadoop;

import java.io.InputStream;

/** A stretch of an array as a stream that takes no lock. */
final class Source extends InputStream {
  private byte[] bytes;
  private int at;
  private int end;

  void set(byte[] array, int start, int size) {
    bytes = array;
    at = start;
    end = start + size;
  }

  @Override
  public int available() {
    return end - at;
  }

  @Override
  public int read() {
    return at < end ? bytes[at++] & 0xff : -1;
  }

  @Override
  public int read(byte[] into, int start, int most) {
    int count = Math.min(most, end - at);
    System.arraycopy(bytes, at, into, start, count);
    at += count;
    return count == 0 && most > 0 ? -1 : count;
  }
}
