package sheaf.hadoop;

import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.lib.MultipleOutputFormat;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.TextOutputFormat;
import org.apache.hadoop.util.Progressable;
import org.apache.hadoop.util.StringUtils;

/** Stands in for the OutputFormats in a trial, and gives the engine their pairs as text. */
final class Capture {
  /** Where it is set, the mapreduce API writes the main output with this format. */
  static final String MAIN_FORMAT = "sheaf.trial.outputformat";

  private static final String OLD_FORMAT = "mapred.output.format.class";

  /** By attempt, since MultipleOutputs makes its formats from the configuration alone. */
  private static final Map<String, Task> TASKS = new ConcurrentHashMap<>();

  private Capture() {}

  /** Whether the job's output is files under its output path, which a trial can move. */
  static boolean writesFiles(JobConf conf) {
    boolean isNew = Api.of(conf, conf.getNumReduceTasks() == 0) instanceof NewApi;
    Class<?> format =
        isNew
            ? conf.getClass(MRJobConfig.OUTPUT_FORMAT_CLASS_ATTR, TextOutputFormat.class)
            : conf.getOutputFormat().getClass();
    if (format.getSimpleName().equals("LazyOutputFormat")) {
      format = conf.getClass("mapreduce.output.lazyoutputformat.outputformat", format);
    }
    return FileOutputFormat.class.isAssignableFrom(format)
        || org.apache.hadoop.mapred.FileOutputFormat.class.isAssignableFrom(format)
            && !MultipleOutputFormat.class.isAssignableFrom(format);
  }

  /** MultipleOutputs never keeps its formats, because it takes absolute paths too. */
  static void replaceFormats(JobConf conf, boolean keepsMain) {
    if (keepsMain) {
      conf.set(
          MAIN_FORMAT,
          conf.get(MRJobConfig.OUTPUT_FORMAT_CLASS_ATTR, TextOutputFormat.class.getName()));
    } else {
      conf.set(OLD_FORMAT, OldFormat.class.getName());
      conf.unset("mapred.output.committer.class");
    }
    conf.set(MRJobConfig.OUTPUT_FORMAT_CLASS_ATTR, NewFormat.class.getName());
    for (String key : conf.getValByRegex("\\.namedOutput\\..*\\.format$").keySet()) {
      conf.set(key, (key.startsWith("mo.") ? OldFormat.class : NewFormat.class).getName());
    }
  }

  static void enter(Task task) {
    if (task.run.purpose != Run.Purpose.OUTPUT) {
      TASKS.put(task.id.toString(), task);
    }
  }

  static void leave(Task task) {
    TASKS.remove(task.id.toString());
  }

  static Output mainOutput(Task task) {
    return output(task, null);
  }

  /** An object's own text or, if its class has none, its bytes. */
  static String show(Object object) {
    String text = String.valueOf(object);
    boolean isAddress =
        object != null && text.endsWith("@" + Integer.toHexString(object.hashCode()));
    if (isAddress && object instanceof Writable) {
      return StringUtils.byteToHexString(WritableUtils.toByteArray((Writable) object));
    }
    return isAddress && object instanceof byte[] ? Arrays.toString((byte[]) object) : text;
  }

  /** {@code name} is null for the main output. */
  private static Output output(Task task, String name) {
    return new Output() {
      @Override
      public void write(Object key, Object value) throws IOException {
        if (task.run.purpose != Run.Purpose.TIME) {
          task.channel.capture(
              name == null, (name == null ? "" : name + ": ") + show(key), show(value));
        }
      }
    };
  }

  private static Output sideOutput(Configuration conf, String name) {
    return output(TASKS.get(conf.get(MRJobConfig.TASK_ATTEMPT_ID)), name);
  }

  static final class NewFormat extends FileOutputFormat<Object, Object> {
    @Override
    public RecordWriter<Object, Object> getRecordWriter(TaskAttemptContext context) {
      return sideOutput(context.getConfiguration(), getOutputName(context));
    }
  }

  static final class OldFormat extends org.apache.hadoop.mapred.FileOutputFormat<Object, Object> {
    @Override
    public org.apache.hadoop.mapred.RecordWriter<Object, Object> getRecordWriter(
        FileSystem files, JobConf conf, String name, Progressable progress) {
      Output output = sideOutput(conf, conf.get("mo.config.namedOutput", name));
      return new org.apache.hadoop.mapred.RecordWriter<>() {
        @Override
        public void write(Object key, Object value) throws IOException {
          output.collect(key, value);
        }

        @Override
        public void close(Reporter reporter) {}
      };
    }
  }
}
