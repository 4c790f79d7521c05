package peers;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.hadoop.io.LongWritable;

/** The record of reading.schema. Its only key is its id. */
public final class Reading implements Keyed {
  private long id;
  private int sensor;
  private double value;

  @Override
  public LongWritable key(String fields) {
    return new LongWritable(id);
  }

  @Override
  public void readFields(DataInput in) throws IOException {
    id = in.readLong();
    sensor = in.readInt();
    value = in.readDouble();
  }

  @Override
  public void write(DataOutput out) throws IOException {
    out.writeLong(id);
    out.writeInt(sensor);
    out.writeDouble(value);
  }
}
