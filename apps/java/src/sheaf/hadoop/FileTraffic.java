package sheaf.hadoop;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileSystem.Statistics;
import org.apache.hadoop.fs.FileSystem.Statistics.StatisticsData;
import org.apache.hadoop.fs.Path;

/** The bytes that the calling thread has moved through one kind of file system. */
final class FileTraffic {
  /** For a reader or writer whose bytes Hadoop does not count. */
  static FileTraffic none() {
    return new FileTraffic(new Statistics[0]);
  }

  private final Statistics[] statistics;
  private final StatisticsData[] ofThread;
  private Thread thread;

  private FileTraffic(Statistics[] statistics) {
    this.statistics = statistics;
    ofThread = new StatisticsData[statistics.length];
  }

  @SuppressWarnings("deprecation") // Its successor has no figures for one thread.
  static FileTraffic of(Path path, Configuration conf) throws IOException {
    String scheme = path.getFileSystem(conf).getUri().getScheme();
    return new FileTraffic(
        FileSystem.getAllStatistics().stream()
            .filter(some -> some.getScheme().equals(scheme))
            .toArray(Statistics[]::new));
  }

  /** Read and written together. */
  long bytes() {
    if (thread != Thread.currentThread()) {
      thread = Thread.currentThread();
      for (int i = 0; i < statistics.length; i++) {
        ofThread[i] = statistics[i].getThreadStatistics();
      }
    }
    long total = 0;
    for (StatisticsData data : ofThread) {
      total += data.getBytesRead() + data.getBytesWritten();
    }
    return total;
  }
}
