package peers;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.io.Text;

/** {@code CountSites OUTPUT}: scans SequenceFiles of pages and prints how many each site has. */
public final class CountSites {
  private CountSites() {}

  public static void main(String[] args) throws IOException {
    Map<Integer, Long> total = new TreeMap<>();
    for (Map<Integer, Long> counts : Parallel.map(Parts.list(args[0]), CountSites::count)) {
      counts.forEach((site, count) -> total.merge(site, count, Long::sum));
    }
    var lines = new StringBuilder();
    total.forEach((site, count) -> lines.append(site).append('\t').append(count).append('\n'));
    System.out.print(lines);
  }

  private static Map<Integer, Long> count(Path part) throws IOException {
    Map<Integer, Long> counts = new HashMap<>();
    var url = new Text();
    var page = new Page();
    try (var reader = Parts.open(part)) {
      while (reader.next(url, page)) {
        counts.merge(page.site, 1L, Long::sum);
      }
    }
    return counts;
  }
}
