package sheaf.hadoop;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.serializer.Deserializer;
import org.apache.hadoop.io.serializer.Serialization;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.io.serializer.Serializer;
import org.apache.hadoop.io.serializer.WritableSerialization;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.ReflectionUtils;

/** Turns the keys or the values of map output into bytes and back. It belongs to one thread. */
abstract class Codec {
  /** Returns the size that Hadoop's own form of the object has. */
  abstract int write(Object object, Sink out) throws IOException;

  /** {@code reuse} is an earlier result, or else what create() gave. */
  abstract Object read(Object reuse, byte[] bytes, int at, int size) throws IOException;

  abstract Object create();

  /** The bytes sort as the keys do if sortsAsBytes(). Otherwise they are Hadoop's own form. */
  static Codec forKeys(JobConf conf, Sink out) throws IOException {
    Class<?> type = conf.getMapOutputKeyClass();
    return sortsAsBytes(conf) ? OrderedCodecs.of(type) : serialized(type, conf, out);
  }

  static Codec forValues(JobConf conf, Sink out) throws IOException {
    Class<?> type = conf.getMapOutputValueClass();
    Codec ordered = isWritable(type, conf) ? OrderedCodecs.of(type) : null;
    return ordered == null ? serialized(type, conf, out) : ordered;
  }

  /** Hadoop's own form. Each write must go to {@code out}. */
  static Codec serialized(Class<?> type, JobConf conf, Sink out) throws IOException {
    return isWritable(type, conf) ? new OfWritable(type, conf, out) : new OfOther(type, conf, out);
  }

  static boolean sortsAsBytes(JobConf conf) {
    Class<?> type = conf.getMapOutputKeyClass();
    return isWritable(type, conf)
        && OrderedCodecs.of(type) != null
        && isUsualOrder(type, conf.getOutputKeyComparator());
  }

  /** Whether the comparator is the one that Hadoop has for this standard class. */
  static boolean isUsualOrder(Class<?> type, RawComparator<?> comparator) {
    return comparator.getClass() == WritableComparator.class
        || comparator.getClass().getName().equals(type.getName() + "$Comparator");
  }

  private static boolean isWritable(Class<?> type, JobConf conf) {
    Serialization<?> serialization = new SerializationFactory(conf).getSerialization(type);
    if (serialization == null) {
      throw new IllegalArgumentException(
          type.getName() + " is not Writable, and nothing in io.serializations accepts it");
    }
    return serialization.getClass() == WritableSerialization.class;
  }

  private static final class OfWritable extends Codec {
    private final Class<?> type;
    private final JobConf conf;
    private final Source source = new Source();
    private final DataInputStream input = new DataInputStream(source);
    private final DataOutputStream output;

    OfWritable(Class<?> type, JobConf conf, Sink sink) {
      this.type = type;
      this.conf = conf;
      // The two methods that would take a lock.
      output =
          new DataOutputStream(sink) {
            @Override
            public void write(int value) {
              sink.write(value);
            }

            @Override
            public void write(byte[] from, int start, int count) {
              sink.write(from, start, count);
            }
          };
    }

    @Override
    int write(Object object, Sink out) throws IOException {
      int start = out.size;
      ((Writable) object).write(output);
      return out.size - start;
    }

    @Override
    Object read(Object reuse, byte[] bytes, int at, int size) throws IOException {
      source.set(bytes, at, size);
      ((Writable) reuse).readFields(input);
      return reuse;
    }

    @Override
    Object create() {
      return ReflectionUtils.newInstance(type, conf);
    }
  }

  private static final class OfOther extends Codec {
    private final Source source = new Source();
    private final Serializer<Object> serializer;
    private final Deserializer<Object> deserializer;

    @SuppressWarnings("unchecked")
    OfOther(Class<?> type, JobConf conf, Sink sink) throws IOException {
      SerializationFactory factory = new SerializationFactory(conf);
      serializer = factory.getSerializer((Class<Object>) type);
      serializer.open(sink);
      deserializer = factory.getDeserializer((Class<Object>) type);
      deserializer.open(source);
    }

    @Override
    int write(Object object, Sink out) throws IOException {
      int start = out.size;
      serializer.serialize(object);
      return out.size - start;
    }

    @Override
    Object read(Object reuse, byte[] bytes, int at, int size) throws IOException {
      source.set(bytes, at, size);
      return deserializer.deserialize(reuse);
    }

    @Override
    Object create() {
      return null;
    }
  }
}
