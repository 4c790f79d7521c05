package peers;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.MapFile;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.lib.output.MapFileOutputFormat;
import org.apache.hadoop.mapreduce.lib.partition.HashPartitioner;

/**
 * {@code LookUp OUTPUT}: finds each URL of standard input in MapFiles of pages. It prints JSON
 * lines as {@code sheaf get} does, but only the id of each page.
 */
public final class LookUp {
  private LookUp() {}

  public static void main(String[] args) throws IOException {
    var conf = new Configuration(Parts.CONF);
    // Every seek refills the buffer, so a large one would slow lookups down.
    conf.setInt("io.file.buffer.size", 1 << 13);
    MapFile.Reader[] readers = MapFileOutputFormat.getReaders(new Path(args[0]), conf);
    var partitioner = new HashPartitioner<Text, Page>();
    var page = new Page();
    var found = new StringBuilder();
    var urls = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String url = urls.readLine(); url != null; url = urls.readLine()) {
      if (MapFileOutputFormat.getEntry(readers, partitioner, new Text(url), page) == null) {
        throw new IOException("absent: " + url);
      }
      found.append("{\"key\":\"" + url + "\",\"value\":{\"id\":" + page.id + "}}\n");
    }
    System.out.print(found);
  }
}
