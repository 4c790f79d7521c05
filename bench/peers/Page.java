package peers;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparable;

/** The record of page.schema. */
public final class Page implements Keyed {
  String url;
  long id;
  int site;
  long fetchTime;
  byte[] content;

  @Override
  public WritableComparable<?> key(String fields) {
    return switch (fields) {
      case "url" -> new Text(url);
      case "id" -> new LongWritable(id);
      // Neither number is ever negative, so their big-endian bytes sort as they do.
      case "site,fetch_time" ->
          new BytesWritable(ByteBuffer.allocate(12).putInt(site).putLong(fetchTime).array());
      default -> throw new IllegalArgumentException("a page has no key " + fields);
    };
  }

  @Override
  public void readFields(DataInput in) throws IOException {
    url = in.readUTF();
    id = in.readLong();
    site = in.readInt();
    fetchTime = in.readLong();
    content = new byte[in.readInt()];
    in.readFully(content);
  }

  @Override
  public void write(DataOutput out) throws IOException {
    out.writeUTF(url);
    out.writeLong(id);
    out.writeInt(site);
    out.writeLong(fetchTime);
    out.writeInt(content.length);
    out.write(content);
  }
}
