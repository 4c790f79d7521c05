package interop;

import static interop.Mismatch.require;

import example.CrawlRecord;
import interop.Input.Row;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.Text;

/** Tests the checker, without sheaf: it accepts what Hadoop wrote, and notices each fault. */
final class CheckerSuite {
  private record IndexEntry(Text key, long offset) {}

  private final Testbed testbed;
  private final Input crawl;
  private final Path reference;

  private CheckerSuite(Testbed testbed) throws IOException {
    this.testbed = testbed;
    crawl = Input.crawl(testbed);
    reference = testbed.data("crawl-mapfiles");
  }

  static void run(Testbed testbed) throws IOException {
    new CheckerSuite(testbed).run();
  }

  private void run() throws IOException {
    Expected right = expecting(rows -> {});
    testbed.check("checker accepts Hadoop's", () -> new Checker(right).checkMapFiles(reference));

    rejects("a wrong value", "wrong value", expecting(CheckerSuite::alterFirst), reference);
    List<Row> firstPart = right.rowsOfPart(0);
    Row last = firstPart.get(firstPart.size() - 1);
    rejects("a missing record", "ends after", expecting(rows -> rows.add(last)), reference);
    rejects("an extra record", "extra record", expecting(rows -> rows.remove(last)), reference);
    Expected wrapped = Expected.uncompressed(crawl, "url", BytesWritable.class, 3);
    rejects("a wrong class", "values class", wrapped, reference);
    rejects("swapped parts", "has key", right, withSwappedParts());
    rejects("an empty index", "no entry", right, withIndex(List::clear));
    rejects("a sparse index", "no entry", right, withIndex(entries -> entries.remove(1)));
    var stray = new IndexEntry(new Text("~"), 1);
    rejects("a stray index entry", "not there", right, withIndex(entries -> entries.add(stray)));
    rejects("a shifted index entry", "no entry", right, withIndex(CheckerSuite::shiftSecond));
  }

  private void rejects(String fault, String complaint, Expected expected, Path output) {
    testbed.check(
        "checker rejects " + fault,
        () -> {
          String found = "nothing";
          try {
            new Checker(expected).checkMapFiles(output);
          } catch (Mismatch mismatch) {
            found = mismatch.getMessage();
          }
          require(found.contains(complaint), "it reports %s", found);
        });
  }

  private Expected expecting(Consumer<List<Row>> change) {
    List<Row> rows = new ArrayList<>(crawl.rows());
    change.accept(rows);
    var input = new Input(crawl.directory(), crawl.schema(), rows, crawl.strangers());
    return Expected.uncompressed(input, "url", CrawlRecord.class, 3);
  }

  private static void alterFirst(List<Row> rows) {
    byte[] bytes = rows.get(0).bytes().clone();
    bytes[bytes.length - 1] ^= 1;
    rows.set(0, new Row(bytes, rows.get(0).keys()));
  }

  private static void shiftSecond(List<IndexEntry> entries) {
    entries.set(1, new IndexEntry(entries.get(1).key(), entries.get(0).offset()));
  }

  private Path withSwappedParts() throws IOException {
    Path copy = copyOfReference();
    Path first = copy.resolve(Hadoop.partName(0));
    Path second = copy.resolve(Hadoop.partName(1));
    Path aside = Files.move(first, testbed.newPath());
    Files.move(second, first);
    Files.move(aside, second);
    return copy;
  }

  private Path withIndex(Consumer<List<IndexEntry>> change) throws IOException {
    Path copy = copyOfReference();
    Path index = copy.resolve(Hadoop.partName(0)).resolve("index");
    List<IndexEntry> entries = new ArrayList<>();
    try (var reader = Hadoop.open(index)) {
      var offset = new LongWritable();
      for (var key = new Text(); reader.next(key, offset); key = new Text()) {
        entries.add(new IndexEntry(key, offset.get()));
      }
    }
    change.accept(entries);
    try (var writer =
        SequenceFile.createWriter(
            Hadoop.CONF,
            SequenceFile.Writer.file(Hadoop.path(index)),
            SequenceFile.Writer.keyClass(Text.class),
            SequenceFile.Writer.valueClass(LongWritable.class))) {
      for (IndexEntry entry : entries) {
        writer.append(entry.key(), new LongWritable(entry.offset()));
      }
    }
    return copy;
  }

  private Path copyOfReference() throws IOException {
    Path copy = testbed.newPath();
    FileSystem local = FileSystem.getLocal(Hadoop.CONF);
    FileUtil.copy(local, Hadoop.path(reference), local, Hadoop.path(copy), false, Hadoop.CONF);
    return copy;
  }
}
