package interop;

import example.CrawlRecord;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparable;

/**
 * A tree of Java records, and what Java knows to be in it.
 *
 * @param rows the records, in path order
 * @param strangers records that are not in the tree, whose keys are looked up in vain
 */
record Input(Path directory, Path schema, List<Row> rows, List<Row> strangers) {
  /** A record's bytes, and the Hadoop key that each of its fields would make. */
  record Row(byte[] bytes, Map<String, WritableComparable<?>> keys) {}

  /** Decodes tests/data/crawl. */
  static Input crawl(Testbed testbed) throws IOException {
    Path directory = testbed.data("crawl");
    List<Row> rows = new ArrayList<>();
    List<Row> strangers = new ArrayList<>();
    var record = new CrawlRecord();
    for (Path file : dumpsUnder(directory)) {
      byte[] bytes = Files.readAllBytes(file);
      var in = new DataInputStream(new ByteArrayInputStream(bytes));
      while (in.available() > 0) {
        int start = bytes.length - in.available();
        record.readFields(in);
        byte[] slice = Arrays.copyOfRange(bytes, start, bytes.length - in.available());
        rows.add(new Row(slice, Map.of("url", new Text(record.url()))));
        strangers.add(new Row(slice, Map.of("url", new Text(record.url() + "\0"))));
      }
    }
    return new Input(directory, testbed.data("crawl.schema"), rows, strangers);
  }

  private static List<Path> dumpsUnder(Path directory) throws IOException {
    try (var tree = Files.walk(directory)) {
      return tree.filter(path -> path.toString().endsWith(".dat")).sorted().toList();
    }
  }
}
