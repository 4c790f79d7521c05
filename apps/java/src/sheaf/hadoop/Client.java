package sheaf.hadoop;

import java.io.IOException;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.ipc.ProtocolSignature;
import org.apache.hadoop.mapreduce.Cluster;
import org.apache.hadoop.mapreduce.ClusterMetrics;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.QueueAclsInfo;
import org.apache.hadoop.mapreduce.QueueInfo;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskCompletionEvent;
import org.apache.hadoop.mapreduce.TaskReport;
import org.apache.hadoop.mapreduce.TaskTrackerInfo;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.mapreduce.security.token.delegation.DelegationTokenIdentifier;
import org.apache.hadoop.mapreduce.v2.LogParams;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.authorize.AccessControlList;
import org.apache.hadoop.security.token.Token;

/** What Hadoop's Job and JobClient talk to in place of a cluster. */
final class Client implements ClientProtocol {
  private static final String CLUSTER = "sheaf" + (ThreadLocalRandom.current().nextInt() >>> 1);
  private static final AtomicInteger LAST_ID = new AtomicInteger();
  private static final Map<JobID, JobProgress> JOBS = new ConcurrentSkipListMap<>();

  private final Configuration conf;
  private Settings settings;
  private IOException refusal;

  /** It does not throw, because Hadoop would then quietly try its other runners. */
  Client(Configuration conf) {
    this.conf = conf;
    // getJobStatus does the waiting, so that the end of a job is seen at once.
    conf.setInt(Job.COMPLETION_POLL_INTERVAL_KEY, 1);
    conf.setInt(Job.PROGRESS_MONITOR_POLL_INTERVAL_KEY, 1);
    // As in the local runner, so that the mapred API makes the same splits.
    conf.setInt(MRJobConfig.NUM_MAPS, 1);
    try {
      settings = Settings.of(conf);
      if (settings.regroupsFiles) {
        conf.setBooleanIfUnset(FileInputFormat.INPUT_DIR_RECURSIVE, true);
      }
    } catch (IOException e) {
      refusal = e;
    }
  }

  @Override
  public JobID getNewJobID() {
    return new JobID(CLUSTER, LAST_ID.incrementAndGet());
  }

  @Override
  public String getStagingAreaDir() throws IOException {
    return new Path(Scratch.root().resolve("staging-" + UUID.randomUUID()).toUri()).toString();
  }

  @Override
  public JobStatus submitJob(JobID id, String directory, Credentials credentials)
      throws IOException {
    if (refusal != null) {
      throw refusal;
    }
    SubmittedJob job =
        new SubmittedJob(id, new Path(directory), credentials, conf.getClassLoader(), settings);
    JOBS.put(id, job.progress);
    job.start();
    return job.progress.status();
  }

  @Override
  public JobStatus getJobStatus(JobID id) throws InterruptedException {
    JobProgress job = JOBS.get(id);
    return job == null ? null : job.statusSoon();
  }

  @Override
  public JobStatus[] getAllJobs() {
    return JOBS.values().stream().map(JobProgress::status).toArray(JobStatus[]::new);
  }

  @Override
  public Counters getJobCounters(JobID id) {
    return JOBS.get(id).counters();
  }

  @Override
  public void killJob(JobID id) {
    JOBS.get(id).kill();
  }

  @Override
  public boolean killTask(TaskAttemptID id, boolean fails) {
    throw new UnsupportedOperationException("sheaf can kill a job, but not one of its tasks");
  }

  @Override
  public ClusterMetrics getClusterMetrics() {
    return new ClusterMetrics(0, 0, 0, 0, 0, 0, 1, 1, JOBS.size(), 1, 0, 0);
  }

  @Override
  public String getFilesystemName() {
    return "file:///";
  }

  @Override
  public String getSystemDir() throws IOException {
    return new Path(Scratch.root().toUri()).toString();
  }

  // The rest is about queues, nodes, history and tokens, which one process does not have.

  @Override
  public void setJobPriority(JobID id, String priority) {}

  @Override
  public Cluster.JobTrackerStatus getJobTrackerStatus() {
    return Cluster.JobTrackerStatus.RUNNING;
  }

  @Override
  public long getTaskTrackerExpiryInterval() {
    return 0;
  }

  @Override
  public AccessControlList getQueueAdmins(String queue) {
    return new AccessControlList(" ");
  }

  @Override
  public TaskReport[] getTaskReports(JobID id, TaskType type) {
    return new TaskReport[0];
  }

  @Override
  public TaskCompletionEvent[] getTaskCompletionEvents(JobID id, int first, int most) {
    return TaskCompletionEvent.EMPTY_ARRAY;
  }

  @Override
  public String[] getTaskDiagnostics(TaskAttemptID id) {
    return new String[0];
  }

  @Override
  public TaskTrackerInfo[] getActiveTrackers() {
    return new TaskTrackerInfo[0];
  }

  @Override
  public TaskTrackerInfo[] getBlacklistedTrackers() {
    return new TaskTrackerInfo[0];
  }

  @Override
  public String getJobHistoryDir() {
    return null;
  }

  @Override
  public QueueInfo[] getQueues() {
    return new QueueInfo[0];
  }

  @Override
  public QueueInfo getQueue(String name) {
    return null;
  }

  @Override
  public QueueAclsInfo[] getQueueAclsForCurrentUser() {
    return new QueueAclsInfo[0];
  }

  @Override
  public QueueInfo[] getRootQueues() {
    return getQueues();
  }

  @Override
  public QueueInfo[] getChildQueues(String name) {
    return getQueues();
  }

  @Override
  public Token<DelegationTokenIdentifier> getDelegationToken(Text renewer) {
    return null;
  }

  @Override
  public long renewDelegationToken(Token<DelegationTokenIdentifier> token) {
    return 0;
  }

  @Override
  public void cancelDelegationToken(Token<DelegationTokenIdentifier> token) {}

  @Override
  public LogParams getLogFileParams(JobID job, TaskAttemptID task) {
    throw new UnsupportedOperationException("sheaf's tasks log to the program's own streams");
  }

  @Override
  public long getProtocolVersion(String protocol, long clientVersion) {
    return versionID;
  }

  @Override
  public ProtocolSignature getProtocolSignature(String protocol, long version, int methodsHash) {
    return new ProtocolSignature(versionID, null);
  }
}
