package interop;

import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.ByteWritable;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.ShortWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.VIntWritable;
import org.apache.hadoop.io.VLongWritable;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableUtils;

/** A schema type that can be a key, with awkward values of it. */
record Field(String type, Generator generator) {
  interface Generator {
    /** Writes a random value, and returns the key that a Java job would make of it. */
    WritableComparable<?> write(Random random, DataOutput out) throws IOException;
  }

  private interface Encoder<T> {
    void write(DataOutput out, T value) throws IOException;
  }

  static final List<Field> ALL =
      List.of(
          of("utf", Field::string, DataOutput::writeUTF, Text::new),
          of("string", Field::string, WritableUtils::writeString, Text::new),
          of("char", r -> string(r).concat("x").substring(0, 1), DataOutput::writeChars, Text::new),
          of("ubyte", r -> r.nextInt(1 << 8), DataOutput::writeByte, IntWritable::new),
          of("ushort", r -> r.nextInt(1 << 16), DataOutput::writeShort, IntWritable::new),
          writable("text", r -> new Text(string(r))),
          writable("bytes<int>", r -> new BytesWritable(bytes(r))),
          writable("boolean", r -> new BooleanWritable(r.nextBoolean())),
          writable("byte", r -> new ByteWritable((byte) r.nextInt())),
          writable("short", r -> new ShortWritable((short) integer(r, Short.SIZE))),
          writable("int", r -> new IntWritable((int) integer(r, Integer.SIZE))),
          writable("long", r -> new LongWritable(integer(r, Long.SIZE))),
          writable("vint", r -> new VIntWritable((int) integer(r, Integer.SIZE))),
          writable("vlong", r -> new VLongWritable(integer(r, Long.SIZE))),
          writable("float", r -> new FloatWritable((float) real(r))),
          writable("double", r -> new DoubleWritable(real(r))));

  // NUL and characters beyond U+FFFF differ between modified and standard UTF-8; U+FF21 and
  // U+1F600 sort differently as Text and as String; a lone surrogate becomes '?' in a Text.
  private static final String[] STRING_PIECES = {
    "a", "b", " ", "\t", "\n", "\0", "\177", "\u00e9", "\u4e2d", "\uff21", "\ud83d\ude00", "\ud800",
    "https://www.example.org/a/prefix/that/many/keys/share/"
  };
  private static final byte[] EDGE_BYTES = {0, 1, 0x7f, (byte) 0x80, (byte) 0xff};
  private static final double[] EDGE_REALS = {
    0.0, -0.0, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Float.MIN_VALUE
  };

  String name() {
    return type.replace("<int>", "") + "_key";
  }

  private static <T> Field of(
      String type,
      Function<Random, T> values,
      Encoder<T> encoder,
      Function<T, WritableComparable<?>> toKey) {
    return new Field(
        type,
        (random, out) -> {
          T value = values.apply(random);
          encoder.write(out, value);
          return toKey.apply(value);
        });
  }

  /** A type that is written just as its key is. */
  private static Field writable(String type, Function<Random, WritableComparable<?>> keys) {
    return of(type, keys, (out, key) -> key.write(out), key -> key);
  }

  private static String string(Random random) {
    var string = new StringBuilder();
    for (int pieces = random.nextInt(8); pieces > 0; pieces--) {
      string.append(STRING_PIECES[random.nextInt(STRING_PIECES.length)]);
    }
    return string.toString();
  }

  private static byte[] bytes(Random random) {
    byte[] bytes = new byte[random.nextInt(20)];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = EDGE_BYTES[random.nextInt(EDGE_BYTES.length)];
    }
    return bytes;
  }

  /** A signed number of at most {@code bits} bits: of any magnitude, or now and then extreme. */
  private static long integer(Random random, int bits) {
    if (random.nextInt(100) == 0) {
      return (random.nextBoolean() ? Long.MIN_VALUE : Long.MAX_VALUE) >> (Long.SIZE - bits);
    }
    return random.nextLong() >> (Long.SIZE - 1 - random.nextInt(bits));
  }

  private static double real(Random random) {
    if (random.nextInt(20) == 0) {
      return EDGE_REALS[random.nextInt(EDGE_REALS.length)];
    }
    return Math.scalb(random.nextGaussian(), random.nextInt(-140, 140));
  }
}
