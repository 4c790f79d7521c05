package sheaf.hadoop;

import java.io.IOException;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** Refuses a job that asks for something which sheaf would not do. */
final class Unsupported {
  private Unsupported() {}

  static void check(JobConf conf) throws IOException {
    for (String key :
        new String[] {MRJobConfig.MAP_SKIP_MAX_RECORDS, MRJobConfig.REDUCE_SKIP_MAXGROUPS}) {
      refuseIf(conf.getLong(key, 0) > 0, key, "skipping bad records");
    }
    for (String key :
        new String[] {
          MRJobConfig.MAP_FAILURES_MAX_PERCENT, MRJobConfig.REDUCE_FAILURES_MAXPERCENT
        }) {
      refuseIf(conf.getInt(key, 0) > 0, key, "going on after a task has failed");
    }
    refuseIf(
        conf.getBoolean(MRJobConfig.MR_ENCRYPTED_INTERMEDIATE_DATA, false),
        MRJobConfig.MR_ENCRYPTED_INTERMEDIATE_DATA,
        "encrypted spills");
    refuseIf(conf.get("mapreduce.pipes.executable") != null, "mapreduce.pipes.executable", "Pipes");
    refuseOwnClass(conf, MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR, "another map output buffer");
    refuseOwnClass(conf, MRConfig.SHUFFLE_CONSUMER_PLUGIN, "another shuffle");
    if (Thread.currentThread().getContextClassLoader() instanceof TaskLoader) {
      throw new IOException("sheaf does not support a job that is submitted from inside another");
    }
  }

  /** Hadoop's own classes for such a part all give the same result. */
  private static void refuseOwnClass(JobConf conf, String key, String feature) throws IOException {
    for (String name : conf.getTrimmedStrings(key)) {
      refuseIf(!name.startsWith("org.apache.hadoop.mapred"), key, feature);
    }
  }

  private static void refuseIf(boolean isAsked, String key, String feature) throws IOException {
    if (isAsked) {
      throw new IOException("sheaf does not support " + feature + ", which " + key + " asks for");
    }
  }
}
