package peers;

import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.SequenceFile;

/**
 * {@code Digest OUTPUT [--values-only]}: prints a line for each part that is equal for equal
 * formats and records. The files themselves never are, as each has a random sync marker.
 */
public final class Digest {
  private Digest() {}

  public static void main(String[] args) throws IOException {
    boolean withKeys = !List.of(args).contains("--values-only");
    Parallel.map(Parts.list(args[0]), part -> digest(part, withKeys)).forEach(System.out::println);
  }

  private static String digest(Path part, boolean withKeys) throws IOException {
    var checksum = new CRC32C();
    var sink =
        new DataOutputStream(new CheckedOutputStream(OutputStream.nullOutputStream(), checksum));
    try (SequenceFile.Reader reader = Parts.open(part)) {
      var key = new DataOutputBuffer();
      SequenceFile.ValueBytes value = reader.createValueBytes();
      long records = 0;
      for (; reader.nextRaw(key.reset(), value) >= 0; records++) {
        if (withKeys) {
          key.writeTo(sink);
        }
        value.writeUncompressedBytes(sink);
      }
      return String.format(
          "%s %s %s %s %s %s: %d records, CRC %08x",
          part.getFileName(),
          Files.isDirectory(part) ? "MapFile" : "SequenceFile",
          reader.getKeyClassName(),
          reader.getValueClassName(),
          reader.getCompressionType(),
          reader.isCompressed() ? reader.getCompressionCodec().getDefaultExtension() : "-",
          records,
          checksum.getValue());
    }
  }
}
