package sheaf.hadoop;

import java.io.IOException;
import java.util.List;
import java.util.function.ToIntBiFunction;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapreduce.OutputCommitter;

/** What differs between Hadoop's mapred and mapreduce packages. Each task has its own. */
interface Api {
  /** A job may map with one and reduce with the other. */
  static Api of(JobConf conf, boolean isMap) {
    return (isMap ? conf.getUseNewMapper() : conf.getUseNewReducer()) ? new NewApi() : new OldApi();
  }

  OutputCommitter committer(JobConf conf, TaskAttemptID id)
      throws IOException, InterruptedException;

  Records openInput(Task task, List<Records.Portion> portions);

  ToIntBiFunction<Object, Object> partitioner(JobConf conf);

  Class<?> reducerClass(JobConf conf);

  /** Runs a fresh reducer or combiner over the partition that {@code pairs} is at. */
  void reduce(Task task, Class<?> type, PairReader pairs, Output output, Tally groups, Tally values)
      throws IOException, InterruptedException;

  Output openOutput(Task task) throws IOException, InterruptedException;
}
