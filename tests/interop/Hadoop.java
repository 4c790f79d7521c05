package interop;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.SequenceFile;

/** Hadoop with its default settings, as a user would have it. */
final class Hadoop {
  static final Configuration CONF = new Configuration();

  private Hadoop() {}

  static org.apache.hadoop.fs.Path path(Path path) {
    return new org.apache.hadoop.fs.Path(path.toUri());
  }

  static SequenceFile.Reader open(Path file) throws IOException {
    return new SequenceFile.Reader(CONF, SequenceFile.Reader.file(path(file)));
  }

  static String partName(int number) {
    return String.format("part-r-%05d", number);
  }
}
