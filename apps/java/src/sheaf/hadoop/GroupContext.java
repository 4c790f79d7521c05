package sheaf.hadoop;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NoSuchElementException;
import org.apache.hadoop.mapreduce.ReduceContext;
import org.apache.hadoop.mapreduce.task.TaskInputOutputContextImpl;

/**
 * The context of a reducer in the mapreduce API. As in Hadoop, there is one key object and one
 * value object, and both change with each value.
 */
final class GroupContext extends TaskInputOutputContextImpl<Object, Object, Object, Object>
    implements ReduceContext<Object, Object, Object, Object> {
  private final TaskReporter counters;
  private final PairReader pairs;
  private final Tally groups;
  private final Tally records;
  private final Values values = new Values();
  private final Iterable<Object> iterable = () -> values;
  private Object key;
  private Object value;
  private boolean hasEnded;
  private boolean nextIsInGroup;

  /** Whether the iterator has yet to give the first value of the group. */
  private boolean isAtFirst;

  GroupContext(Task task, PairReader pairs, Output output, Tally groups, Tally records) {
    super(task.conf, task.id, output, task.committer, task.reporter);
    counters = task.reporter;
    this.pairs = pairs;
    this.groups = groups;
    this.records = records;
    key = pairs.keys.create();
    value = pairs.values.create();
  }

  @Override
  public boolean nextKey() throws IOException {
    while (nextIsInGroup) {
      nextKeyValue();
    }
    if (!pairs.hasPair()) {
      counters.publish();
      return false;
    }
    groups.count++;
    return nextKeyValue();
  }

  @Override
  public boolean nextKeyValue() throws IOException {
    hasEnded = !pairs.hasPair();
    if (hasEnded) {
      return false;
    }
    isAtFirst = !nextIsInGroup;
    key = pairs.readKey(key);
    value = pairs.readValue(value);
    if (isAtFirst) {
      values.resetBackupStore();
      pairs.noteGroup(key);
    }
    nextIsInGroup = pairs.advanceInGroup();
    records.count++;
    return true;
  }

  @Override
  public Object getCurrentKey() {
    return hasEnded ? null : key;
  }

  @Override
  public Object getCurrentValue() {
    return hasEnded ? null : value;
  }

  @Override
  public Iterable<Object> getValues() {
    return iterable;
  }

  /** For MarkableIterator, it keeps the values since the mark on the heap. */
  private final class Values implements ValueIterator<Object> {
    /** Null if there is no mark and nothing is left to replay. */
    private List<byte[]> kept;

    private int replayed;
    private boolean isMarked;

    @Override
    public boolean hasNext() {
      return isAtFirst || nextIsInGroup || kept != null && replayed < kept.size();
    }

    @Override
    public Object next() {
      try {
        if (kept != null && replayed < kept.size()) {
          byte[] bytes = kept.get(replayed++);
          value = pairs.values.read(value, bytes, 0, bytes.length);
        } else if (isAtFirst) {
          isAtFirst = false;
        } else if (nextIsInGroup) {
          nextKeyValue();
          if (isMarked) {
            keep();
          } else {
            kept = null;
          }
        } else {
          throw new NoSuchElementException("the group has no more values");
        }
        return value;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void mark() throws IOException {
      if (kept == null) {
        kept = new ArrayList<>();
        keep();
      } else if (replayed > 1) {
        kept.subList(0, replayed - 1).clear();
        replayed = 1;
      }
      isMarked = true;
    }

    @Override
    public void reset() throws IOException {
      if (!isMarked) {
        throw new IOException("reset() needs a mark");
      }
      replayed = 0;
      isAtFirst = false;
    }

    @Override
    public void clearMark() {
      isMarked = false;
    }

    @Override
    public void resetBackupStore() {
      kept = null;
      isMarked = false;
    }

    private void keep() throws IOException {
      pairs.scratch.size = 0;
      pairs.values.write(value, pairs.scratch);
      kept.add(Arrays.copyOf(pairs.scratch.bytes, pairs.scratch.size));
      replayed = kept.size();
    }
  }
}
