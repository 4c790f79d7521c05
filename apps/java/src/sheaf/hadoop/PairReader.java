package sheaf.hadoop;

import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.io.RawComparator;

/**
 * Sorted pairs from the engine, a partition at a time. It is always at the pair that comes next.
 *
 * <p>An entry has three big-endian ints: how often the pair is repeated, the size of its key, and
 * that of its value. Both follow. A key size of -1 stands for the last key. A repeat count of 0
 * ends a chunk, and a chunk with no entry ends all.
 */
final class PairReader {
  private static final int HEADER = 3 * Integer.BYTES;

  final Codec keys;
  final Codec values;

  /** Null where equal bytes, and nothing else, make a group. */
  final RawComparator<Object> grouping;

  /** What both codecs write to. */
  final Sink scratch = new Sink();

  private final Task task;
  private final Channel channel;
  private final int partSize;
  private byte[] chunk = new byte[Integer.BYTES];
  private int next;
  private int repeats;
  private int valueStart;
  private int valueSize;
  private byte[] key = new byte[64];
  private int keySize;
  private boolean isSameKey;
  private int keysPartition;
  private int partition;
  private Object lastKey;

  /** Set where the grouping comparator needs a form of the keys that the engine does not have. */
  private final Codec hadoopsKeys;

  private Object converted;
  private byte[] rawKey = new byte[0];
  private int rawKeySize;

  @SuppressWarnings("unchecked")
  PairReader(Task task, Channel channel, RawComparator<?> comparator) throws IOException {
    this.task = task;
    this.channel = channel;
    partSize = task.run.partSize;
    keys = Codec.forKeys(task.conf, scratch);
    values = Codec.forValues(task.conf, scratch);
    Class<?> type = task.conf.getMapOutputKeyClass();
    boolean isOrdered = keys == OrderedCodecs.of(type);
    boolean isUsual = isOrdered && Codec.isUsualOrder(type, comparator);
    grouping = isUsual ? null : (RawComparator<Object>) comparator;
    hadoopsKeys = isOrdered && !isUsual ? Codec.serialized(type, task.conf, scratch) : null;
    converted = keys.create();
    advance();
    partition = keysPartition;
  }

  boolean hasPair() {
    return repeats > 0 && keysPartition == partition;
  }

  int partition() {
    return partition;
  }

  /** Skips what is left of this partition. */
  void nextPartition() throws IOException {
    while (hasPair()) {
      advance();
    }
    rawKeySize = 0;
    partition = keysPartition;
  }

  Object readKey(Object reuse) throws IOException {
    return keys.read(reuse, key, partSize, keySize - partSize);
  }

  Object readValue(Object reuse) throws IOException {
    return values.read(reuse, chunk, valueStart, valueSize);
  }

  /** Names the key of the group at hand, for a message about a failure. */
  void noteGroup(Object groupKey) throws IOException {
    lastKey = groupKey;
    task.stopIfAsked();
  }

  String place() {
    try {
      return lastKey == null ? "" : String.format(" at the key '%.200s'", Capture.show(lastKey));
    } catch (RuntimeException e) {
      return ""; // The key's own toString may be what has failed.
    }
  }

  /** Goes to the next pair, and returns whether its key has the same bytes. */
  boolean advance() throws IOException {
    if (--repeats > 0) {
      return true;
    }
    readEntry();
    return isSameKey;
  }

  /** Goes to the next pair, and returns whether the raw comparator puts it in the same group. */
  boolean advanceInGroup() throws IOException {
    if (grouping == null) {
      return advance();
    }
    if (rawKeySize == 0) {
      keepRawKey(rawKeyInScratch());
    }
    boolean isSame = advance();
    if (!hasPair()) {
      rawKeySize = 0;
      return false;
    }
    // Even equal bytes are compared, since some comparators never return 0 on purpose.
    if (isSame) {
      return grouping.compare(rawKey, 0, rawKeySize, rawKey, 0, rawKeySize) == 0;
    }
    int size = rawKeyInScratch();
    int order = grouping.compare(rawKey, 0, rawKeySize, scratch.bytes, 0, size);
    keepRawKey(size);
    return order == 0;
  }

  private int rawKeyInScratch() throws IOException {
    scratch.size = 0;
    if (hadoopsKeys == null) {
      scratch.write(key, partSize, keySize - partSize);
    } else {
      converted = readKey(converted);
      hadoopsKeys.write(converted, scratch);
    }
    return scratch.size;
  }

  private void keepRawKey(int size) {
    byte[] free = rawKey;
    rawKey = scratch.bytes;
    rawKeySize = size;
    scratch.bytes = free;
  }

  private void readEntry() throws IOException {
    repeats = (int) Sink.INT.get(chunk, next);
    if (repeats == 0) {
      task.stopIfAsked();
      chunk = channel.fill(chunk);
      next = 0;
      repeats = (int) Sink.INT.get(chunk, 0);
      if (repeats == 0) {
        isSameKey = false;
        return;
      }
    }
    int size = (int) Sink.INT.get(chunk, next + Integer.BYTES);
    valueSize = (int) Sink.INT.get(chunk, next + 2 * Integer.BYTES);
    isSameKey = size < 0;
    valueStart = next + HEADER + Math.max(size, 0);
    if (!isSameKey) {
      takeKey(next + HEADER, size);
    }
    next = valueStart + valueSize;
  }

  private void takeKey(int start, int size) {
    if (size > key.length) {
      key = Arrays.copyOf(key, size);
    }
    System.arraycopy(chunk, start, key, 0, size);
    keySize = size;
    keysPartition = partitionAt(key, 0, partSize);
  }

  static int partitionAt(byte[] bytes, int start, int size) {
    int partition = 0;
    for (int i = start; i < start + size; i++) {
      partition = partition << 8 | bytes[i] & 0xff;
    }
    return partition;
  }
}
