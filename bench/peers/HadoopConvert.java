package peers;

import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.CombineFileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.CombineFileRecordReader;
import org.apache.hadoop.mapreduce.lib.input.CombineFileSplit;
import org.apache.hadoop.mapreduce.lib.output.MapFileOutputFormat;

/** {@code HadoopConvert INPUT OUTPUT PARTS}: a job that turns pages into MapFiles keyed by URL. */
public final class HadoopConvert {
  private HadoopConvert() {}

  /** Gathers whole files into splits: a dump cannot be cut. */
  public static final class PageInputFormat extends CombineFileInputFormat<Text, Page> {
    @Override
    protected boolean isSplitable(JobContext context, Path file) {
      return false;
    }

    @Override
    public RecordReader<Text, Page> createRecordReader(InputSplit split, TaskAttemptContext context)
        throws IOException {
      return new CombineFileRecordReader<>((CombineFileSplit) split, context, PageReader.class);
    }
  }

  /** Reads one file of a split. */
  public static final class PageReader extends RecordReader<Text, Page> {
    private final Dump dump;
    private final Page page = new Page();

    public PageReader(CombineFileSplit split, TaskAttemptContext context, Integer index)
        throws IOException {
      dump = new Dump(java.nio.file.Path.of(split.getPath(index).toUri()));
    }

    @Override
    public void initialize(InputSplit split, TaskAttemptContext context) {}

    @Override
    public boolean nextKeyValue() throws IOException {
      return dump.next(page);
    }

    @Override
    public Text getCurrentKey() {
      return new Text(page.url);
    }

    @Override
    public Page getCurrentValue() {
      return page;
    }

    @Override
    public float getProgress() {
      return 0;
    }

    @Override
    public void close() throws IOException {
      dump.close();
    }
  }

  public static void main(String[] args) throws Exception {
    Job job = LocalJob.create(args[0], args[1]);
    job.setInputFormatClass(PageInputFormat.class);
    job.setOutputFormatClass(MapFileOutputFormat.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(Page.class);
    job.setNumReduceTasks(Integer.parseInt(args[2]));
    LocalJob.run(job);
  }
}
