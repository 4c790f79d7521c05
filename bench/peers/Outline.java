package peers;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.hadoop.io.Text;

/** The record of outline.schema. Its only key is its URL. */
public final class Outline implements Keyed {
  private static final int LEVELS = 8;

  private String url;
  private Section root;

  @Override
  public Text key(String fields) {
    return new Text(url);
  }

  @Override
  public void readFields(DataInput in) throws IOException {
    url = in.readUTF();
    root = Section.read(in, LEVELS);
  }

  @Override
  public void write(DataOutput out) throws IOException {
    out.writeUTF(url);
    root.write(out);
  }

  /** {@code title} may be null, and {@code children} is null on the last level. */
  private record Section(int id, String title, Section[] children) {
    static Section read(DataInput in, int levels) throws IOException {
      int id = in.readInt();
      String title = in.readBoolean() ? in.readUTF() : null;
      if (levels == 1) {
        return new Section(id, title, null);
      }
      Section[] children = new Section[in.readByte()];
      for (int i = 0; i < children.length; i++) {
        children[i] = read(in, levels - 1);
      }
      return new Section(id, title, children);
    }

    void write(DataOutput out) throws IOException {
      out.writeInt(id);
      out.writeBoolean(title != null);
      if (title != null) {
        out.writeUTF(title);
      }
      if (children != null) {
        out.writeByte(children.length);
        for (Section child : children) {
          child.write(out);
        }
      }
    }
  }
}
