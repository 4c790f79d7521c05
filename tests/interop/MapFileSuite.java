package interop;

import example.CrawlRecord;
import java.io.IOException;
import org.apache.hadoop.io.BytesWritable;

/** Uncompressed MapFiles: every key type, and the ways that a job can be laid out. */
final class MapFileSuite {
  private MapFileSuite() {}

  static void run(Testbed testbed) throws IOException {
    Input crawl = Input.crawl(testbed);
    check(testbed, "crawl", wrapped(crawl, "url", 3), "");
    check(testbed, "crawl", Expected.uncompressed(crawl, "url", CrawlRecord.class, 3), "");

    Input samples = Samples.write(testbed, 20_000, 50);
    for (Field field : Field.ALL) {
      check(testbed, "samples", wrapped(samples, field.name(), 3), "");
    }
    check(testbed, "more parts than keys", wrapped(samples, "boolean_key", 7), "");

    Input fortyMegabytes = Samples.write(testbed, 30_000, 2_400);
    check(testbed, "spilling", wrapped(fortyMegabytes, "utf_key", 2), " --memory 16M");
  }

  private static Expected wrapped(Input input, String keyField, int parts) {
    return Expected.uncompressed(input, keyField, BytesWritable.class, parts);
  }

  private static void check(Testbed testbed, String name, Expected expected, String more) {
    String options = "--writer mapfile " + expected.options() + more;
    testbed.check(
        name + ": " + options,
        () -> new Checker(expected).checkMapFiles(testbed.convert(expected.input(), options)));
  }
}
