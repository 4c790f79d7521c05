package example;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.Writable;

/**
 * The record of tests/data/crawl. It decodes every field as Java does, but keeps only the URL and
 * the fields' encoding, which is all that the checks compare.
 */
public final class CrawlRecord implements Writable {
  private static final int DIGEST_SIZE = 16;

  private final DataOutputBuffer encoded = new DataOutputBuffer();
  private String url;

  public String url() {
    return url;
  }

  @Override
  public void readFields(DataInput in) throws IOException {
    encoded.reset();
    byte version = in.readByte();
    encoded.writeByte(version);
    url = in.readUTF();
    encoded.writeUTF(url);
    encoded.writeLong(in.readLong()); // fetch time
    encoded.writeShort(in.readShort()); // status
    encoded.writeFloat(in.readFloat()); // score
    if (copyBoolean(in)) { // redirect
      encoded.writeUTF(in.readUTF());
    }
    if (copyBoolean(in)) { // content
      encoded.writeUTF(in.readUTF());
      encoded.write(in, copyInt(in));
    }
    copyStringPairs(in); // outlinks
    copyStringPairs(in); // headers
    if (version >= 2) {
      encoded.write(in, DIGEST_SIZE);
    }
  }

  @Override
  public void write(DataOutput out) throws IOException {
    out.write(encoded.getData(), 0, encoded.getLength());
  }

  private boolean copyBoolean(DataInput in) throws IOException {
    boolean value = in.readBoolean();
    encoded.writeBoolean(value);
    return value;
  }

  private int copyInt(DataInput in) throws IOException {
    int value = in.readInt();
    encoded.writeInt(value);
    return value;
  }

  private void copyStringPairs(DataInput in) throws IOException {
    for (int strings = 2 * copyInt(in); strings > 0; strings--) {
      encoded.writeUTF(in.readUTF());
    }
  }
}
