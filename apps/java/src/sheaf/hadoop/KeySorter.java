package sheaf.hadoop;

import java.io.DataInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.IntBinaryOperator;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapred.JobConf;

/** Applies a job's own sort comparator to keys for the engine. One thread uses it at a time. */
final class KeySorter {
  private final ClassLoader loader;
  private final RawComparator<?> comparator;

  /** Whether the comparator would only deserialize both keys for each comparison. */
  private final boolean comparesObjects;

  private KeySorter(JobConf job, TaskLoader loader) throws NoSuchMethodException {
    this.loader = loader;
    JobConf conf = new JobConf(job);
    conf.setClassLoader(loader);
    comparator = conf.getOutputKeyComparator();
    Class<?>[] raw = {byte[].class, int.class, int.class, byte[].class, int.class, int.class};
    comparesObjects =
        comparator.getClass().getMethod("compare", raw).getDeclaringClass()
            == WritableComparator.class;
  }

  /**
   * Key i is the bytes from {@code ends[i - 1]} to {@code ends[i]}, and starts with its partition.
   * Returns a rank for each, as KeyOrder in C++ describes.
   */
  static int[] rank(Run run, byte[] bytes, int[] ends) throws Failure {
    Thread thread = Thread.currentThread();
    ClassLoader earlier = thread.getContextClassLoader();
    try {
      KeySorter sorter = run.job.sorters.pollFirst();
      if (sorter == null) {
        TaskLoader loader = run.job.classes.keep();
        thread.setContextClassLoader(loader);
        sorter = new KeySorter(run.conf, loader);
      }
      thread.setContextClassLoader(sorter.loader);
      int[] ranks = rank(ends.length, sorter.orderOf(bytes, ends, run.partSize));
      run.job.sorters.addFirst(sorter);
      return ranks;
    } catch (Throwable e) {
      throw new Failure("the sort comparator failed", e);
    } finally {
      thread.setContextClassLoader(earlier);
    }
  }

  private IntBinaryOperator orderOf(byte[] bytes, int[] ends, int partSize) throws IOException {
    int[] starts = new int[ends.length];
    int[] partitions = new int[ends.length];
    for (int i = 0; i < ends.length; i++) {
      starts[i] = (i == 0 ? 0 : ends[i - 1]) + partSize;
      partitions[i] = PairReader.partitionAt(bytes, starts[i] - partSize, partSize);
    }
    WritableComparable<?>[] keys = comparesObjects ? readKeys(bytes, starts, ends) : null;
    if (keys == null) {
      return (a, b) ->
          partitions[a] != partitions[b]
              ? partitions[a] - partitions[b]
              : comparator.compare(
                  bytes, starts[a], ends[a] - starts[a], bytes, starts[b], ends[b] - starts[b]);
    }
    return (a, b) ->
        partitions[a] != partitions[b]
            ? partitions[a] - partitions[b]
            : ((WritableComparator) comparator).compare(keys[a], keys[b]);
  }

  /** Null if they would crowd the heap. */
  private WritableComparable<?>[] readKeys(byte[] bytes, int[] starts, int[] ends)
      throws IOException {
    WritableComparable<?>[] keys = new WritableComparable<?>[ends.length];
    Source source = new Source();
    DataInputStream in = new DataInputStream(source);
    Runtime heap = Runtime.getRuntime();
    for (int i = 0; i < ends.length; i++) {
      if (i % 256 == 255 && heap.totalMemory() - heap.freeMemory() > heap.maxMemory() / 2) {
        return null;
      }
      source.set(bytes, starts[i], ends[i] - starts[i]);
      keys[i] = ((WritableComparator) comparator).newKey();
      keys[i].readFields(in);
    }
    return keys;
  }

  private static int[] rank(int count, IntBinaryOperator order) {
    int[] sorted = new int[count];
    Arrays.setAll(sorted, i -> i);
    int[] ranks = sorted.clone();
    mergeSort(ranks, sorted, 0, count, order);
    for (int i = 0; i < count; i++) {
      // Asked both ways, because some comparators give the same sign for a tie in place of 0.
      int sign = i == 0 ? 0 : Integer.signum(order.applyAsInt(sorted[i - 1], sorted[i]));
      boolean differs =
          sign != 0 && sign != Integer.signum(order.applyAsInt(sorted[i], sorted[i - 1]));
      ranks[sorted[i]] = i == 0 ? 0 : ranks[sorted[i - 1]] + (differs ? 1 : 0);
    }
    return ranks;
  }

  /**
   * Both arrays start with the same items. The JDK's sort would need them boxed, and throws for
   * comparators that Hadoop accepts.
   */
  private static void mergeSort(int[] from, int[] to, int start, int end, IntBinaryOperator order) {
    if (end - start < 2) {
      return;
    }
    int middle = (start + end) >>> 1;
    mergeSort(to, from, start, middle, order);
    mergeSort(to, from, middle, end, order);
    int left = start;
    int right = middle;
    int next = start;
    if (end - start == 2 || order.applyAsInt(from[middle - 1], from[middle]) > 0) {
      while (left < middle && right < end) {
        to[next++] = order.applyAsInt(from[left], from[right]) <= 0 ? from[left++] : from[right++];
      }
    }
    System.arraycopy(from, left, to, next, middle - left);
    System.arraycopy(from, right, to, next + middle - left, end - right);
  }
}
