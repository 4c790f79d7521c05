package jobs;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;

/** Jobs that keep state in static fields, or across the files of a directory. */
final class State {
  private static String fromDriver = "";
  private static int forDriver;

  private State() {}

  static void addTo(Map<String, Suite.Program> programs) {
    programs.put("static-text", suite -> run(suite, SharedText.class, "text"));
    programs.put("static-counts", suite -> run(suite, Counts.class, "text"));
    programs.put("static-objects", suite -> run(suite, Objects.class, "text"));
    programs.put("static-clock", suite -> run(suite, Clock.class, "text"));
    programs.put("static-plugin", suite -> run(suite, Host.class, "text"));
    programs.put("static-thread-local", suite -> run(suite, Hoarder.class, "text"));
    programs.put(
        "static-inherited",
        suite -> {
          Base.OPTIONS.limit = 7;
          run(suite, Derived.class, "text");
        });
    programs.put("file-names", suite -> run(suite, FileNames.class, "text"));
    programs.put("deep-stack", suite -> run(suite, Deep.class, "text"));
    programs.put("tree", suite -> run(suite, Visits.class, "tree"));
    programs.put(
        "static-from-driver",
        suite -> {
          fromDriver = "set by the driver";
          run(suite, FromDriver.class, "text");
        });
    programs.put(
        "static-for-driver",
        suite -> {
          run(suite, ForDriver.class, "text");
          System.out.println(forDriver);
        });
  }

  private static void run(
      Suite suite, Class<? extends Mapper<LongWritable, Text, Text, Text>> mapper, String input)
      throws Exception {
    Job job = suite.job(input, Text.class, Text.class);
    job.setMapperClass(mapper);
    job.setNumReduceTasks(0);
    suite.finish(job);
  }

  /** Gives another task every chance to overwrite its key. */
  static final class SharedText extends Mapper<LongWritable, Text, Text, Text> {
    private static final Text KEY = new Text();

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      KEY.set(line);
      LockSupport.parkNanos(1000);
      context.write(KEY, line);
    }
  }

  /** Each field counts the lines of a task, if it starts afresh. */
  static final class Counts extends Mapper<LongWritable, Text, Text, Text> {
    private static final IntWritable WRITABLE = new IntWritable();
    private static int number;
    private static List<Integer> lazy;

    @Override
    protected void map(LongWritable offset, Text line, Context context) {
      WRITABLE.set(WRITABLE.get() + 1);
      lazy = lazy == null ? new ArrayList<>() : lazy;
      lazy.add(++number);
    }

    @Override
    protected void cleanup(Context context) throws IOException, InterruptedException {
      context.write(
          new Text(WRITABLE + " " + number + " " + (lazy == null ? 0 : lazy.size())), null);
    }
  }

  /** The same for kinds of state that cannot be put back, in a class that the job does not name. */
  static final class Objects extends Mapper<LongWritable, Text, Text, Text> {
    private static final class Holder {
      static final int[] ARRAY = {0};
      static final List<Long> LIST = new ArrayList<>();
      static final ThreadLocal<Integer> LOCAL = ThreadLocal.withInitial(() -> 0);
    }

    @Override
    protected void map(LongWritable offset, Text line, Context context) {
      Holder.ARRAY[0]++;
      Holder.LIST.add(offset.get());
      Holder.LOCAL.set(Holder.LOCAL.get() + 1);
    }

    @Override
    protected void cleanup(Context context) throws IOException, InterruptedException {
      context.write(
          new Text(Holder.ARRAY[0] + " " + Holder.LIST.size() + " " + Holder.LOCAL.get()), null);
    }
  }

  static final class FromDriver extends Mapper<LongWritable, Text, Text, Text> {
    @Override
    public void run(Context context) throws IOException, InterruptedException {
      context.write(new Text(fromDriver), null);
    }
  }

  static final class ForDriver extends Mapper<LongWritable, Text, Text, Text> {
    @Override
    protected void map(LongWritable offset, Text line, Context context) {
      forDriver++;
    }
  }

  /** Its statics differ each time that the class is loaded, though the driver sets none. */
  static final class Clock extends Mapper<LongWritable, Text, Text, Text> {
    private static long started = System.currentTimeMillis();
    private static int tasks;

    @Override
    public void run(Context context) throws IOException, InterruptedException {
      context.write(new Text(++tasks + " " + (started > 0)), null);
    }
  }

  /** Needs the initializer of another class to run in each task, and after its own code. */
  static final class Host extends Mapper<LongWritable, Text, Text, Text> {
    static String plugin = "none";

    @Override
    public void run(Context context) throws IOException, InterruptedException {
      plugin = "wanted";
      Plugin.load();
      context.write(new Text(plugin), null);
    }
  }

  static final class Plugin {
    static {
      Host.plugin += " and loaded";
    }

    static void load() {}
  }

  /** Four tasks' data would not fit in a heap of 128 MB. */
  static final class Hoarder extends Mapper<LongWritable, Text, Text, Text> {
    private static final ThreadLocal<Hoarder> CURRENT = new ThreadLocal<>();
    private static byte[] data;

    @Override
    protected void setup(Context context) {
      CURRENT.set(this);
      data = new byte[32 << 20];
    }
  }

  static final class Options {
    int limit;
  }

  static class Base extends Mapper<LongWritable, Text, Text, Text> {
    static final Options OPTIONS = new Options();
  }

  static final class Derived extends Base {
    @Override
    public void run(Context context) throws IOException, InterruptedException {
      context.write(new Text("limit " + OPTIONS.limit), null);
    }
  }

  /** Is right under Hadoop's splits, which never hold two files. */
  static final class FileNames extends Mapper<LongWritable, Text, Text, Text> {
    private final Text name = new Text();

    @Override
    protected void setup(Context context) {
      name.set(((FileSplit) context.getInputSplit()).getPath().getName());
    }

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      context.write(name, line);
    }
  }

  static final class Deep extends Mapper<LongWritable, Text, Text, Text> {
    @Override
    public void run(Context context) throws IOException, InterruptedException {
      Thread.sleep(50); // Long enough for another thread to take a task.
      context.write(new Text(Integer.toString(depth(500_000))), null);
    }

    private int depth(int left) {
      return left == 0 ? 0 : 1 + depth(left - 1);
    }
  }

  /** Writes one line, with all that this mapper has seen. */
  static final class Visits extends Mapper<LongWritable, Text, Text, Text> {
    private final StringJoiner seen = new StringJoiner(" ");

    @Override
    protected void map(LongWritable offset, Text line, Context context) {
      seen.add(((FileSplit) context.getInputSplit()).getPath().getName() + ":" + line);
    }

    @Override
    protected void cleanup(Context context) throws IOException, InterruptedException {
      context.write(new Text(seen.toString()), null);
    }
  }
}
