package sheaf.hadoop;

import java.io.IOException;
import java.util.Map;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.ByteWritable;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.MD5Hash;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.ShortWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.VIntWritable;
import org.apache.hadoop.io.VLongWritable;
import org.apache.hadoop.io.WritableUtils;

/**
 * The standard Writables as bytes that sort as Hadoop's comparators sort them. They have no state.
 */
final class OrderedCodecs {
  private static final Map<Class<?>, Codec> ALL =
      Map.ofEntries(
          Map.entry(Text.class, new OfText()),
          Map.entry(BytesWritable.class, new OfBytes()),
          Map.entry(MD5Hash.class, new OfHash()),
          Map.entry(NullWritable.class, new OfNull()),
          Map.entry(IntWritable.class, new OfInt()),
          Map.entry(LongWritable.class, new OfLong()),
          number(VIntWritable::new, VIntWritable::get, (to, n) -> to.set((int) n), 0),
          number(VLongWritable::new, VLongWritable::get, VLongWritable::set, 0),
          number(ByteWritable::new, ByteWritable::get, (to, n) -> to.set((byte) n), 1),
          number(ShortWritable::new, ShortWritable::get, (to, n) -> to.set((short) n), 2),
          number(BooleanWritable::new, flag -> flag.get() ? 1 : 0, (to, n) -> to.set(n != 0), 1),
          number(
              FloatWritable::new,
              real -> flipNegative(Float.floatToIntBits(real.get())),
              (to, n) -> to.set(Float.intBitsToFloat(flipNegative((int) n))),
              4),
          number(
              DoubleWritable::new,
              real -> flipNegative(Double.doubleToLongBits(real.get())),
              (to, n) -> to.set(Double.longBitsToDouble(flipNegative(n))),
              8));

  private OrderedCodecs() {}

  /** Null for any other class. */
  static Codec of(Class<?> type) {
    return ALL.get(type);
  }

  /** The bits of a float then sort as a signed number, in the order of Float.compare. */
  private static int flipNegative(int bits) {
    return bits ^ (bits >> 31 >>> 1);
  }

  private static long flipNegative(long bits) {
    return bits ^ (bits >> 63 >>> 1);
  }

  /** {@code width} is that of Hadoop's form, or 0 where that varies. */
  private static <T> Map.Entry<Class<?>, Codec> number(
      Supplier<T> make, ToLongFunction<T> get, ObjLongConsumer<T> set, int width) {
    Codec codec =
        new Codec() {
          @Override
          @SuppressWarnings("unchecked")
          int write(Object object, Sink out) {
            long value = get.applyAsLong((T) object);
            out.writeLong(value ^ Long.MIN_VALUE);
            return width > 0 ? width : WritableUtils.getVIntSize(value);
          }

          @Override
          @SuppressWarnings("unchecked")
          Object read(Object reuse, byte[] bytes, int at, int size) {
            set.accept((T) reuse, (long) Sink.LONG.get(bytes, at) ^ Long.MIN_VALUE);
            return reuse;
          }

          @Override
          Object create() {
            return make.get();
          }
        };
    return Map.entry(make.get().getClass(), codec);
  }

  private static final class OfText extends Codec {
    @Override
    int write(Object object, Sink out) {
      Text text = (Text) object;
      out.write(text.getBytes(), 0, text.getLength());
      return WritableUtils.getVIntSize(text.getLength()) + text.getLength();
    }

    @Override
    Object read(Object reuse, byte[] bytes, int at, int size) {
      ((Text) reuse).set(bytes, at, size);
      return reuse;
    }

    @Override
    Object create() {
      return new Text();
    }
  }

  private static final class OfBytes extends Codec {
    @Override
    int write(Object object, Sink out) {
      BytesWritable bytes = (BytesWritable) object;
      out.write(bytes.getBytes(), 0, bytes.getLength());
      return Integer.BYTES + bytes.getLength();
    }

    @Override
    Object read(Object reuse, byte[] bytes, int at, int size) {
      ((BytesWritable) reuse).set(bytes, at, size);
      return reuse;
    }

    @Override
    Object create() {
      return new BytesWritable();
    }
  }

  private static final class OfHash extends Codec {
    @Override
    int write(Object object, Sink out) throws IOException {
      out.write(((MD5Hash) object).getDigest());
      return MD5Hash.MD5_LEN;
    }

    @Override
    Object read(Object reuse, byte[] bytes, int at, int size) {
      System.arraycopy(bytes, at, ((MD5Hash) reuse).getDigest(), 0, size);
      return reuse;
    }

    @Override
    Object create() {
      return new MD5Hash();
    }
  }

  private static final class OfNull extends Codec {
    @Override
    int write(Object object, Sink out) {
      return 0;
    }

    @Override
    Object read(Object reuse, byte[] bytes, int at, int size) {
      return reuse;
    }

    @Override
    Object create() {
      return NullWritable.get();
    }
  }

  private static final class OfInt extends Codec {
    @Override
    int write(Object object, Sink out) {
      out.writeInt(((IntWritable) object).get() ^ Integer.MIN_VALUE);
      return Integer.BYTES;
    }

    @Override
    Object read(Object reuse, byte[] bytes, int at, int size) {
      ((IntWritable) reuse).set((int) Sink.INT.get(bytes, at) ^ Integer.MIN_VALUE);
      return reuse;
    }

    @Override
    Object create() {
      return new IntWritable();
    }
  }

  private static final class OfLong extends Codec {
    @Override
    int write(Object object, Sink out) {
      out.writeLong(((LongWritable) object).get() ^ Long.MIN_VALUE);
      return Long.BYTES;
    }

    @Override
    Object read(Object reuse, byte[] bytes, int at, int size) {
      ((LongWritable) reuse).set((long) Sink.LONG.get(bytes, at) ^ Long.MIN_VALUE);
      return reuse;
    }

    @Override
    Object create() {
      return new LongWritable();
    }
  }
}
