package peers;

import java.io.IOException;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Partitioner;

/**
 * {@code HadoopSort INPUT OUTPUT [descending]}: sorts lines by their first ten bytes, into two
 * parts. Descending order takes a comparator of the job's own.
 */
public final class HadoopSort {
  private static final int KEY_SIZE = 10;

  private HadoopSort() {}

  public static final class Cutter extends Mapper<LongWritable, Text, Text, Text> {
    private final Text key = new Text();
    private final Text rest = new Text();

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      key.set(line.getBytes(), 0, KEY_SIZE);
      rest.set(line.getBytes(), KEY_SIZE, line.getLength() - KEY_SIZE);
      context.write(key, rest);
    }
  }

  /** The keys are random printable characters. */
  public static final class Halves extends Partitioner<Text, Text> {
    @Override
    public int getPartition(Text key, Text value, int parts) {
      return key.getBytes()[0] < 'O' ? 0 : 1;
    }
  }

  public static final class Descending extends WritableComparator {
    public Descending() {
      super(Text.class);
    }

    @Override
    public int compare(byte[] a, int aStart, int aSize, byte[] b, int bStart, int bSize) {
      return compareBytes(b, bStart + 1, bSize - 1, a, aStart + 1, aSize - 1);
    }
  }

  public static void main(String[] args) throws Exception {
    Job job = LocalJob.create(args[0], args[1]);
    job.setMapperClass(Cutter.class);
    job.setPartitionerClass(Halves.class);
    job.setNumReduceTasks(2);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(Text.class);
    if (args.length > 2) {
      job.setSortComparatorClass(Descending.class);
    }
    LocalJob.run(job);
  }
}
