package sheaf.hadoop;

import java.io.OutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Bytes that grow. Unlike the streams of the JDK and of Hadoop, it takes no lock. */
final class Sink extends OutputStream {
  static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
  static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  byte[] bytes = new byte[1024];
  int size;

  /** Returns where they start. It may replace the array. */
  int extend(int count) {
    if (count > bytes.length - size) {
      int needed = Math.addExact(size, count);
      bytes = Arrays.copyOf(bytes, Math.max(needed, size + size / 2));
    }
    size += count;
    return size - count;
  }

  void writeInt(int value) {
    int at = extend(Integer.BYTES);
    INT.set(bytes, at, value);
  }

  void writeLong(long value) {
    int at = extend(Long.BYTES);
    LONG.set(bytes, at, value);
  }

  @Override
  public void write(int value) {
    int at = extend(1);
    bytes[at] = (byte) value;
  }

  @Override
  public void write(byte[] from, int start, int count) {
    int at = extend(count);
    // Most keys are short, and two whole words are copied sooner than a call is made.
    if (count <= 16 && from.length - start >= 16 && bytes.length - at >= 16) {
      LONG.set(bytes, at, (long) LONG.get(from, start));
      LONG.set(bytes, at + 8, (long) LONG.get(from, start + 8));
    } else {
      System.arraycopy(from, start, bytes, at, count);
    }
  }
}
