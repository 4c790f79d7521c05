import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** Runs the whole job on sheaf. It needs sheaf-hadoop.jar on the class path. */
public final class WordCountTest {
  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  @Test
  public void countsEachWord() throws Exception {
    Path input = Files.writeString(folder.newFile().toPath(), "to be or\nnot to be\n");
    Path output = folder.getRoot().toPath().resolve("counts");
    Configuration conf = new Configuration();
    conf.set("mapreduce.framework.name", "sheaf");

    Job job = WordCount.create(conf, input.toString(), output.toString());

    assertTrue(job.waitForCompletion(false));
    assertEquals("be\t2\nnot\t1\nor\t1\nto\t2\n", Files.readString(output.resolve("part-r-00000")));
    assertEquals(6, job.getCounters().findCounter(TaskCounter.MAP_OUTPUT_RECORDS).getValue());
  }
}
