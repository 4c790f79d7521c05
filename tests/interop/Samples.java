package interop;

import interop.Input.Row;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.WritableComparable;

/** Writes seeded records that have a field of every key type, and a payload. */
final class Samples {
  /** More than fits in one block of Hadoop's Snappy and LZ4 streams. */
  private static final int LARGE_PAYLOAD = 300_000;

  private static final int DIRECTORIES = 3;
  private static final int FILES_EACH = 2;
  private static final int STRANGERS = 500;

  private Samples() {}

  static Input write(Testbed testbed, int count, int maxPayload) throws IOException {
    var random = new Random(count);
    List<Row> rows = new ArrayList<>();
    while (rows.size() < count) {
      rows.add(row(random, rows.size() == count / 2 ? LARGE_PAYLOAD : random.nextInt(maxPayload)));
    }
    List<Row> strangers = new ArrayList<>();
    while (strangers.size() < STRANGERS) {
      strangers.add(row(random, 0));
    }
    var input = new Input(testbed.newPath(), testbed.newPath(), rows, strangers);
    Files.writeString(input.schema(), schema());
    writeTree(input.directory(), rows);
    return input;
  }

  private static String schema() {
    var schema = new StringBuilder("record Sample {\n");
    for (Field field : Field.ALL) {
      schema.append("  " + field.type() + " " + field.name() + "\n");
    }
    return schema.append("  bytes<int> payload\n}\n").toString();
  }

  private static Row row(Random random, int payloadSize) throws IOException {
    var out = new DataOutputBuffer();
    Map<String, WritableComparable<?>> keys = new HashMap<>();
    for (Field field : Field.ALL) {
      keys.put(field.name(), field.generator().write(random, out));
    }
    // Half noise and half zeros, so that codecs both store and shrink.
    byte[] noise = new byte[payloadSize / 2];
    random.nextBytes(noise);
    out.writeInt(payloadSize);
    out.write(Arrays.copyOf(noise, payloadSize));
    return new Row(Arrays.copyOf(out.getData(), out.getLength()), keys);
  }

  private static void writeTree(Path root, List<Row> rows) throws IOException {
    int files = DIRECTORIES * FILES_EACH;
    for (int file = 0; file < files; file++) {
      Path directory = Files.createDirectories(root.resolve("segment-" + file / FILES_EACH));
      try (var out = Files.newOutputStream(directory.resolve(file + ".dat"))) {
        for (Row row : rows.subList(rows.size() * file / files, rows.size() * (file + 1) / files)) {
          out.write(row.bytes());
        }
      }
    }
  }
}
