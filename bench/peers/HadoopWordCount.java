package peers;

import java.io.IOException;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.CombineTextInputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.LongSumReducer;

/** {@code HadoopWordCount INPUT OUTPUT}: the classic job, with a combiner and combined splits. */
public final class HadoopWordCount {
  private HadoopWordCount() {}

  /** Cuts at spaces without decoding the line, which the textbook's StringTokenizer would. */
  public static final class Tokenizer extends Mapper<LongWritable, Text, Text, LongWritable> {
    private final Text word = new Text();
    private final LongWritable one = new LongWritable(1);

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      byte[] bytes = line.getBytes();
      int start = 0;
      for (int end = 0; end <= line.getLength(); end++) {
        if (end == line.getLength() || bytes[end] == ' ') {
          word.set(bytes, start, end - start);
          context.write(word, one);
          start = end + 1;
        }
      }
    }
  }

  public static void main(String[] args) throws Exception {
    Job job = LocalJob.create(args[0], args[1]);
    job.setInputFormatClass(CombineTextInputFormat.class);
    job.setMapperClass(Tokenizer.class);
    job.setCombinerClass(LongSumReducer.class);
    job.setReducerClass(LongSumReducer.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(LongWritable.class);
    LocalJob.run(job);
  }
}
