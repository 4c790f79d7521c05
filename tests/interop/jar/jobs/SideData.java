package jobs;

import java.io.IOException;
import java.nio.file.Files;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.ReflectionUtils;

/** Jobs that use what comes beside their input: -D, -files, -archives, -libjars and the cache. */
final class SideData {
  private SideData() {}

  static void addTo(Map<String, Suite.Program> programs) {
    programs.put("generic-options", SideData::genericOptions);
    programs.put("side-files", SideData::sideFiles);
  }

  static final class Filter extends Mapper<LongWritable, Text, Text, IntWritable> {
    private final Set<String> leftOut = new HashSet<>();
    private UnaryOperator<String> change;

    @Override
    @SuppressWarnings({"unchecked", "deprecation"})
    protected void setup(Context context) throws IOException {
      leftOut.addAll(Files.readAllLines(java.nio.file.Path.of("stop.txt")));
      leftOut.addAll(Files.readAllLines(java.nio.file.Path.of("unpacked/more.txt")));
      for (Path path : context.getLocalCacheFiles()) {
        if (path.getName().equals("extra.txt")) {
          leftOut.addAll(Files.readAllLines(java.nio.file.Path.of(path.toUri().getPath())));
        }
      }
      Configuration conf = context.getConfiguration();
      change =
          (UnaryOperator<String>) ReflectionUtils.newInstance(conf.getClass("change", null), conf);
    }

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      for (String word : line.toString().split(" ")) {
        if (!leftOut.contains(word)) {
          context.write(new Text(change.apply(word)), new IntWritable(1));
        }
      }
    }
  }

  private static void genericOptions(Suite suite) throws Exception {
    Job job = Counting.wordCount(suite);
    job.setMapperClass(Filter.class);
    job.addCacheFile(new Path(suite.input, "side/extra.txt").toUri());
    suite.finish(job);
  }

  /** Writes a file of its own, which the committer moves with the rest. */
  static final class Signer extends Mapper<LongWritable, Text, Text, Text> {
    @Override
    public void run(Context context) throws IOException, InterruptedException {
      Path path = FileOutputFormat.getPathForWorkFile(context, "signed", ".txt");
      try (FSDataOutputStream out = path.getFileSystem(context.getConfiguration()).create(path)) {
        out.writeBytes(
            context.getJobName() + " " + ((FileSplit) context.getInputSplit()).getLength());
      }
    }
  }

  private static void sideFiles(Suite suite) throws Exception {
    Job job = suite.job("text", Text.class, Text.class);
    job.setMapperClass(Signer.class);
    suite.finish(job);
  }
}
