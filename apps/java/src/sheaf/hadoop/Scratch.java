package sheaf.hadoop;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.mapreduce.JobID;

/**
 * This process's private directory. {@code sheaf jar} makes it, reads the marks in it once the JVM
 * has ended, and removes it. So even a JVM that is killed leaves nothing.
 */
final class Scratch {
  private static Path root;
  private static long launcher;

  private Scratch() {}

  static synchronized void use(Path directory) {
    root = directory;
    launcher = parentProcess();
    ExitGuard.install();
  }

  static synchronized Path root() throws IOException {
    if (root == null) {
      root = Files.createTempDirectory("sheaf-").toAbsolutePath();
      ExitGuard.install();
    }
    return root;
  }

  /** The paths are to be removed if the job never ends. */
  static void markRunning(JobID job, List<Path> leftovers) throws IOException {
    Files.writeString(
        root().resolve("running-" + job),
        leftovers.stream().map(path -> path.toAbsolutePath() + "\0").collect(Collectors.joining()));
  }

  static synchronized void markEnded(JobID job) {
    root.resolve("running-" + job).toFile().delete();
  }

  static void markFindings() throws IOException {
    Files.writeString(root().resolve("findings"), "");
  }

  static synchronized void removeUnlessLauncherWill() {
    if (launcher == 0 || launcher != parentProcess()) {
      FileUtil.fullyDelete(root.toFile());
    }
  }

  private static long parentProcess() {
    return ProcessHandle.current().parent().map(ProcessHandle::pid).orElse(0L);
  }
}
