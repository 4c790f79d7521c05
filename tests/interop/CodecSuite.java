package interop;

import static interop.Mismatch.require;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.SequenceFile.CompressionType;
import org.apache.hadoop.io.compress.BZip2Codec;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.io.compress.GzipCodec;
import org.apache.hadoop.io.compress.Lz4Codec;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.util.ReflectionUtils;

/** Every codec that Hadoop has without native libraries, in every container. */
final class CodecSuite {
  private record Codec(String name, Class<? extends CompressionCodec> type) {}

  private static final List<Codec> CODECS =
      List.of(
          new Codec("zlib", DefaultCodec.class),
          new Codec("gzip", GzipCodec.class),
          new Codec("bzip2", BZip2Codec.class),
          new Codec("snappy", SnappyCodec.class),
          new Codec("lz4", Lz4Codec.class));

  private CodecSuite() {}

  static void run(Testbed testbed) throws IOException {
    // Each of the two parts is over a megabyte, and so has more than one block.
    Input samples = Samples.write(testbed, 1_000, 5_000);
    List<String> lines = new Random(1).longs(100_000).mapToObj(Long::toHexString).toList();
    Path text = Files.write(testbed.newPath(), lines);
    for (Codec codec : CODECS) {
      checkContainers(testbed, samples, codec, CompressionType.RECORD);
      checkContainers(testbed, samples, codec, CompressionType.BLOCK);
      testbed.check("text: " + codec.name(), () -> checkText(testbed, text, codec));
    }
  }

  private static void checkContainers(
      Testbed testbed, Input samples, Codec codec, CompressionType mode) {
    var expected = new Expected(samples, "long_key", BytesWritable.class, 2, mode, codec.type());
    var checker = new Checker(expected);
    String compression =
        "--compress " + codec.name() + " --compress-mode " + mode.name().toLowerCase(Locale.ROOT);
    String options = expected.options() + " " + compression + " --writer ";
    testbed.check(
        "sequencefile: " + compression,
        () -> checker.checkSequenceFiles(testbed.convert(samples, options + "sequencefile")));
    testbed.check(
        "mapfile: " + compression,
        () -> checker.checkMapFiles(testbed.convert(samples, options + "mapfile")));
  }

  private static void checkText(Testbed testbed, Path text, Codec codec) throws Exception {
    Path output = testbed.runJob("sort", text, "--compress " + codec.name());
    CompressionCodec decoder = ReflectionUtils.newInstance(codec.type(), Hadoop.CONF);
    Path part = output.resolve(Hadoop.partName(0) + decoder.getDefaultExtension());
    try (var in = decoder.createInputStream(Files.newInputStream(part))) {
      String wanted = String.join("\n", Files.readAllLines(text).stream().sorted().toList()) + "\n";
      String found = new String(in.readAllBytes(), StandardCharsets.UTF_8);
      require(found.equals(wanted), "%s does not hold the sorted lines", part);
    }
  }
}
