package sheaf.hadoop;

import java.io.IOException;

/**
 * Gathers one thread's pairs for the engine. Each is the size of its key and of its value, as
 * big-endian ints, and then both. The key starts with its partition.
 */
final class PairWriter {
  private static final int CHUNK_BYTES = 128 << 10;

  private final Task task;
  private final Channel channel;
  private final Tally records;
  private final Tally bytes;
  private final int partSize;
  private final Sink sink = new Sink();
  private final Class<?> keyClass;
  private final Class<?> valueClass;
  private final Codec keys;
  private final Codec values;

  /** The end of the last whole pair. A mapper may catch an exception from a half-written one. */
  private int end;

  PairWriter(Task task, Channel channel, Tally records, Tally bytes) throws IOException {
    this.task = task;
    this.channel = channel;
    this.records = records;
    this.bytes = bytes;
    partSize = task.run.partSize;
    keyClass = task.conf.getMapOutputKeyClass();
    valueClass = task.conf.getMapOutputValueClass();
    keys = Codec.forKeys(task.conf, sink);
    values = Codec.forValues(task.conf, sink);
  }

  void write(int partition, Object key, Object value) throws IOException {
    if (key.getClass() != keyClass || value.getClass() != valueClass) {
      throw key.getClass() != keyClass
          ? mismatch("key", keyClass, key)
          : mismatch("value", valueClass, value);
    }
    int start = end;
    sink.size = start;
    int keyStart = sink.extend(2 * Integer.BYTES + partSize) + 2 * Integer.BYTES;
    for (int i = 0; i < partSize; i++) {
      sink.bytes[keyStart + i] = (byte) (partition >> 8 * (partSize - 1 - i));
    }
    int size = keys.write(key, sink);
    int valueStart = sink.size;
    bytes.count += size + values.write(value, sink);
    records.count++;
    end = sink.size;
    Sink.LONG.set(sink.bytes, start, (long) (valueStart - keyStart) << 32 | end - valueStart);
    if (end >= CHUNK_BYTES) {
      flush();
    }
  }

  void flush() throws IOException {
    int size = end;
    end = 0;
    task.stopIfAsked();
    channel.emit(sink.bytes, size);
  }

  Output outputTo(int partition) {
    return new Output() {
      @Override
      public void write(Object key, Object value) throws IOException {
        PairWriter.this.write(partition, key, value);
      }
    };
  }

  private static IOException mismatch(String what, Class<?> declared, Object given) {
    return new IOException(
        String.format(
            "the job declares its map output %s as %s, but %s was written",
            what, declared.getName(), given.getClass().getName()));
  }
}
