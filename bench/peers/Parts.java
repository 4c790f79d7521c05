package peers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.MapFile;
import org.apache.hadoop.io.SequenceFile;

/** The SequenceFiles or MapFiles of a job's output. */
final class Parts {
  /** Skips Hadoop's XML defaults, which take long to parse and are not needed outside a job. */
  static final Configuration CONF = FastFileSystem.use(new Configuration(false));

  private Parts() {}

  static List<Path> list(String output) throws IOException {
    try (var entries = Files.list(Path.of(output))) {
      return entries.filter(p -> p.getFileName().toString().startsWith("part-")).sorted().toList();
    }
  }

  static SequenceFile.Reader open(Path part) throws IOException {
    Path data = Files.isDirectory(part) ? part.resolve(MapFile.DATA_FILE_NAME) : part;
    var file = new org.apache.hadoop.fs.Path(data.toUri());
    return new SequenceFile.Reader(CONF, SequenceFile.Reader.file(file));
  }
}
