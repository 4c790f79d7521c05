package sheaf.hadoop;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.CounterGroup;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.counters.Limits;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.hadoop.security.Credentials;

/**
 * One job, from its submission to its end. The engine calls the methods that take or give bytes.
 */
final class SubmittedJob {
  /** Each job takes all the threads and the whole budget, so jobs take turns. */
  private static final Lock TURN = new ReentrantLock(true);

  final JobID id;
  final JobConf conf = new JobConf(false);
  final JobProgress progress;
  final java.nio.file.Path directory;
  final JobClasses classes;
  final JobInput input;

  /** Those that no thread is using. A comparator has state. */
  final Deque<KeySorter> sorters = new ConcurrentLinkedDeque<>();

  final CacheFiles cache;

  private final Settings settings;
  private final JobOutput output;
  private final Thread thread;

  /** Throws for a job that sheaf cannot run. */
  SubmittedJob(
      JobID id, Path submitted, Credentials credentials, ClassLoader driver, Settings settings)
      throws IOException {
    this.id = id;
    this.settings = settings;
    directory = java.nio.file.Path.of(submitted.toUri().getPath());
    try (InputStream xml = Files.newInputStream(directory.resolve("job.xml"))) {
      conf.addResource(xml, "job.xml");
      conf.setCredentials(credentials);
      conf.set(MRConfig.LOCAL_DIR, directory.resolve("local").toString());
    }
    // The other algorithm shows each task's files before the job has succeeded.
    conf.setInt(FileOutputCommitter.FILEOUTPUTCOMMITTER_ALGORITHM_VERSION, 1);
    Unsupported.check(conf);
    Limits.init(conf);

    progress = new JobProgress(id, conf);
    cache = new CacheFiles(conf, directory.resolve("cache"));
    classes = new JobClasses(conf, cache.classPath(), driver, settings);
    conf.setClassLoader(classes.ownLoader());
    input = new JobInput(id, submitted, conf);
    if (settings.regroupsFiles) {
      input.requireFiles();
    }
    output = new JobOutput(id, conf);
    thread = new Thread(this::run, "sheaf " + id);
    thread.setDaemon(false);
    thread.setContextClassLoader(classes.ownLoader());
  }

  void start() {
    ExitGuard.watch(this);
    thread.start();
  }

  /** Returns whether the job has ended. */
  boolean join(long milliseconds) throws InterruptedException {
    thread.join(milliseconds);
    return !thread.isAlive();
  }

  /** Aborts the output unless it is committed. Any thread may call it, and more than once. */
  void cleanUp() {
    output.abort(progress.isKilled());
    cache.unlink();
  }

  private void run() {
    String failure = "the job ended with an error in sheaf's own code";
    TURN.lock();
    try {
      List<java.nio.file.Path> leftovers = new ArrayList<>(cache.link());
      output.temporaryDirectory().ifPresent(leftovers::add);
      Scratch.markRunning(id, leftovers);
      Engine.run(settings.options, this);
      failure = null;
    } catch (Failure.Reported e) {
      failure = e.getMessage();
    } catch (IOException e) {
      failure = e.getMessage();
      System.err.println("sheaf: error: " + failure);
    } finally {
      end(failure);
    }
  }

  private void end(String failure) {
    try {
      sorters.clear();
      cleanUp();
      classes.close();
      FileUtil.fullyDelete(directory.getParent().toFile());
      Scratch.markEnded(id);
    } finally {
      TURN.unlock();
      ExitGuard.forget(this);
      progress.end(failure);
    }
  }

  /** The name, the output path, and why the tasks must run one at a time. Each may be empty. */
  byte[][] describe() {
    return utf8(List.of(conf.getJobName(), output.toString(), classes.whyShared()));
  }

  /** It counts from 1. */
  int number() {
    return id.getId();
  }

  void print(byte[] text) {
    System.out.write(text, 0, text.length);
    System.out.flush();
  }

  int reducers() {
    return conf.getNumReduceTasks();
  }

  boolean combines() {
    return Combiner.isSet(conf);
  }

  boolean sortsAsBytes() {
    return Codec.sortsAsBytes(conf);
  }

  boolean isKilled() {
    return progress.isKilled();
  }

  /** Makes {@code sheaf jar} fail, whatever the program's status. */
  void noteFindings() throws IOException {
    Scratch.markFindings();
  }

  /** {@code purpose} is the ordinal of a {@link Run.Purpose}. */
  Run begin(int purpose, int reducers, int partSize, boolean hasOwnSplits) {
    return new Run(this, Run.Purpose.values()[purpose], reducers, partSize, hasOwnSplits);
  }

  void setUpOutput() throws IOException, InterruptedException {
    output.setUp();
  }

  void removeTrialOutput() {
    FileUtil.fullyDelete(Run.trialOutput(this).toFile());
  }

  /** Takes the counters that only the engine knows. */
  void commit(boolean syncs, long maps, long shuffledBytes, long spilledRecords)
      throws IOException {
    long fetches = maps * reducers();
    if (reducers() > 0) {
      progress.count(TaskCounter.MAP_OUTPUT_MATERIALIZED_BYTES, shuffledBytes);
      progress.count(TaskCounter.REDUCE_SHUFFLE_BYTES, shuffledBytes);
      progress.count(TaskCounter.SHUFFLED_MAPS, fetches);
    }
    progress.count(TaskCounter.MERGED_MAP_OUTPUTS, fetches);
    progress.count(TaskCounter.FAILED_SHUFFLE, 0);
    progress.count(TaskCounter.SPILLED_RECORDS, spilledRecords);
    output.commit(syncs, progress::isKilled);
  }

  /** Names and values in turn. Only a job's own counters have their group in the name. */
  byte[][] counters() {
    List<String> texts = new ArrayList<>();
    for (CounterGroup group : progress.counters()) {
      boolean isHadoops = group.getName().matches("org\\.apache\\.hadoop\\.mapreduce\\..*Counter");
      for (Counter counter : group) {
        texts.add(isHadoops ? counter.getName() : group.getName() + "." + counter.getName());
        texts.add(Long.toString(counter.getValue()));
      }
    }
    return utf8(texts);
  }

  static byte[][] utf8(List<String> texts) {
    return texts.stream().map(text -> text.getBytes(UTF_8)).toArray(byte[][]::new);
  }
}
