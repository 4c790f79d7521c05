package sheaf.hadoop;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.mapred.FileOutputFormat;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.JobContextImpl;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobStatus.State;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;

/** Takes a job's committer through its steps. Only one of commit and abort has an effect. */
final class JobOutput {
  private final JobConf conf;
  private final JobContext context;
  private final Optional<Path> local;
  private OutputCommitter committer;
  private boolean isNew;
  private boolean hasStartedCommit;
  private boolean isSettled;

  JobOutput(JobID id, JobConf conf) {
    this.conf = conf;
    context = new JobContextImpl(conf, id);
    local = Optional.ofNullable(FileOutputFormat.getOutputPath(conf)).flatMap(LocalFiles::pathOf);
  }

  /** Where the standard committer keeps the tasks' files. */
  Optional<Path> temporaryDirectory() {
    return local.map(path -> path.resolve(FileOutputCommitter.PENDING_DIR_NAME));
  }

  synchronized void setUp() throws IOException, InterruptedException {
    if (isSettled) {
      throw new IOException("the job was killed");
    }
    isNew = local.filter(Files::notExists).isPresent();
    JobID id = context.getJobID();
    TaskAttemptID first = new TaskAttemptID(id.getJtIdentifier(), id.getId(), TaskType.MAP, 0, 0);
    committer = Api.of(conf, conf.getNumReduceTasks() == 0).committer(conf, first);
    committer.setupJob(context);
  }

  synchronized void commit(boolean syncs, BooleanSupplier isKilled) throws IOException {
    // The data must be on disk before the mark that says it is whole.
    if (syncs) {
      sync(path -> Files.isRegularFile(path, LinkOption.NOFOLLOW_LINKS));
    }
    if (isSettled || isKilled.getAsBoolean()) {
      throw new IOException("the job was killed");
    }
    hasStartedCommit = true;
    committer.commitJob(context);
    isSettled = true;
    try {
      if (syncs && local.filter(Files::exists).isPresent()) {
        sync(path -> Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS));
        force(local.get().toAbsolutePath().getParent());
      }
    } catch (IOException e) {
      System.err.println("sheaf: warning: the output is whole, but its names are not synced: " + e);
    }
  }

  synchronized void abort(boolean isKilled) {
    if (!isSettled && committer != null) {
      try {
        committer.abortJob(context, isKilled ? State.KILLED : State.FAILED);
      } catch (IOException | RuntimeException e) {
        System.err.println("sheaf: warning: the committer could not clean up: " + e);
      }
      if (isNew && hasStartedCommit) {
        FileUtil.fullyDelete(local.get().toFile());
      } else if (isNew) {
        local.get().toFile().delete(); // Only if it is empty. It would stop the next run.
      }
    }
    isSettled = true;
  }

  @Override
  public String toString() {
    return local
        .map(Path::toString)
        .orElse(conf.get("mapreduce.output.fileoutputformat.outputdir", ""));
  }

  private void sync(Predicate<Path> isWanted) throws IOException {
    if (local.filter(Files::exists).isEmpty()) {
      return;
    }
    try (Stream<Path> paths = Files.walk(local.get())) {
      for (Path path : (Iterable<Path>) paths.filter(isWanted)::iterator) {
        force(path);
      }
    }
  }

  private static void force(Path path) throws IOException {
    try (FileChannel file = FileChannel.open(path)) {
      file.force(true);
    }
  }
}
