package interop;

import static interop.Mismatch.require;

import java.nio.file.Files;
import java.nio.file.Path;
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
import org.apache.hadoop.io.MD5Hash;
import org.apache.hadoop.io.MapWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.ShortWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.VIntWritable;
import org.apache.hadoop.io.VLongWritable;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.util.ReflectionUtils;

/** A command is fed what each of Hadoop's own classes gives from toString. */
final class StreamingSuite {
  private static final List<Function<Random, Writable>> SCALARS =
      List.of(
          random -> NullWritable.get(),
          random -> new Text("é" + random.nextInt()),
          random -> new BytesWritable(MD5Hash.digest("" + random.nextInt()).getDigest()),
          random -> MD5Hash.digest("" + random.nextInt()),
          random -> new BooleanWritable(random.nextBoolean()),
          random -> new ByteWritable((byte) random.nextInt()),
          random -> new ShortWritable((short) random.nextInt()),
          random -> new IntWritable(random.nextInt()),
          random -> new LongWritable(random.nextLong()),
          random -> new VIntWritable(random.nextInt()),
          random -> new VLongWritable(random.nextLong()),
          random -> new FloatWritable(random.nextInt(9999) / 8f),
          random -> new DoubleWritable(random.nextInt() / 8.0));

  private StreamingSuite() {}

  static void run(Testbed testbed) {
    for (Function<Random, Writable> make : SCALARS) {
      check(testbed, make);
    }
    check(testbed, random -> map(random, 2));
  }

  private static MapWritable map(Random random, int depth) {
    var map = new MapWritable();
    for (int count = random.nextInt(28); count > 0; count--) {
      Writable key = SCALARS.get(List.of(1, 3, 7, 8).get(random.nextInt(4))).apply(random);
      Writable scalar = SCALARS.get(random.nextInt(SCALARS.size())).apply(random);
      map.put(key, depth > 0 && random.nextInt(30) == 0 ? map(random, depth - 1) : scalar);
    }
    return map;
  }

  private static void check(Testbed testbed, Function<Random, Writable> make) {
    var random = new Random(1);
    Class<? extends Writable> type = make.apply(random).getClass();
    testbed.check(
        "toString: " + type.getSimpleName(),
        () -> {
          Path input = testbed.newPath();
          var file = new org.apache.hadoop.fs.Path(input.toUri());
          try (var writer =
              SequenceFile.createWriter(
                  Hadoop.CONF,
                  SequenceFile.Writer.file(file),
                  SequenceFile.Writer.keyClass(type),
                  SequenceFile.Writer.valueClass(type))) {
            for (int i = 0; i < 100; i++) {
              writer.append(make.apply(random), make.apply(random));
            }
          }

          var wanted = new StringBuilder();
          try (var reader = new SequenceFile.Reader(Hadoop.CONF, SequenceFile.Reader.file(file))) {
            for (Writable key = fresh(type), value = fresh(type);
                reader.next(key, value);
                key = fresh(type), value = fresh(type)) {
              wanted.append(key).append('\t').append(value).append('\n');
            }
          }

          Path output =
              testbed.streaming(
                  "-input", input.toString(), "-inputformat", "SequenceFileAsTextInputFormat",
                  "-mapper", "cat", "-reducer", "NONE", "--split", "file");
          String found = Files.readString(output.resolve("part-00000"));
          require(found.contentEquals(wanted), "%s is not what Hadoop prints", output);
        });
  }

  private static Writable fresh(Class<? extends Writable> type) {
    return type == NullWritable.class
        ? NullWritable.get()
        : ReflectionUtils.newInstance(type, Hadoop.CONF);
  }
}
