package sheaf.hadoop;

import org.apache.hadoop.mapred.Counters;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobPriority;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.JobStatus.State;

/** What a driver can ask of a job. It outlives the job, and threads use it at once. */
final class JobProgress {
  private static final long POLL_MILLISECONDS = 50;

  private final JobID id;
  private final String user;
  private final String name;
  private final long started = System.currentTimeMillis();
  private final Counters counters = new Counters();
  private volatile boolean isKilled;
  private State state = State.RUNNING;
  private String failure = "NA";
  private long finished;
  private float mapped;
  private float reduced;

  JobProgress(JobID id, JobConf conf) {
    this.id = id;
    user = conf.getUser();
    name = conf.getJobName();
  }

  void kill() {
    isKilled = true;
  }

  boolean isKilled() {
    return isKilled;
  }

  /** Takes in a finished task, which was that share of its phase. */
  synchronized void add(Counters task, boolean isMap, float share) {
    counters.incrAllCounters(task);
    if (isMap) {
      mapped = Math.min(1, mapped + share);
    } else {
      mapped = 1;
      reduced = Math.min(1, reduced + share);
    }
  }

  synchronized void count(Enum<?> counter, long amount) {
    counters.incrCounter(counter, amount);
  }

  /** {@code cause} is null for a job that succeeded. */
  synchronized void end(String cause) {
    if (cause == null) {
      state = State.SUCCEEDED;
      mapped = 1;
      reduced = 1;
    } else {
      state = isKilled ? State.KILLED : State.FAILED;
      failure = cause;
    }
    finished = System.currentTimeMillis();
    notifyAll();
  }

  synchronized org.apache.hadoop.mapreduce.Counters counters() {
    org.apache.hadoop.mapreduce.Counters copy = new org.apache.hadoop.mapreduce.Counters();
    for (Counters.Group group : counters) {
      copy.addGroup(group.getName(), group.getDisplayName());
      for (Counters.Counter counter : group) {
        copy.getGroup(group.getName())
            .addCounter(counter.getName(), counter.getDisplayName(), counter.getValue());
      }
    }
    return copy;
  }

  /** Waits a moment for the end, so that a driver which polls neither spins nor lags. */
  synchronized JobStatus statusSoon() throws InterruptedException {
    if (state == State.RUNNING) {
      wait(POLL_MILLISECONDS);
    }
    return status();
  }

  synchronized JobStatus status() {
    float cleanup = state == State.RUNNING ? 0 : 1;
    return new JobStatus(
        id, 1, mapped, reduced, cleanup, state, JobPriority.NORMAL, user, name, "", "") {
      {
        setStartTime(started);
        setFinishTime(finished);
        setFailureInfo(failure);
      }
    };
  }
}
