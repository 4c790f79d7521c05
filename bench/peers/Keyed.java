package peers;

import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableComparable;

/** A record of one of the layouts in bench/schemas. */
interface Keyed extends Writable {
  /** The Hadoop key for {@code fields}, which is spelled as sheaf's {@code --key} is. */
  WritableComparable<?> key(String fields);
}
