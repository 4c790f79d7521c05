package peers;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * Hadoop's local file system without two costs that sheaf does not pay: checksum files, and the
 * chmod process that it starts for every new file when it has no native library.
 */
public final class FastFileSystem extends LocalFileSystem {
  public FastFileSystem() {
    super(
        new RawLocalFileSystem() {
          @Override
          public void setPermission(Path path, FsPermission permission) {}
        });
    setWriteChecksum(false);
    setVerifyChecksum(false);
  }

  /** Makes {@code conf} use this file system, with large buffers. */
  static Configuration use(Configuration conf) {
    conf.setClass("fs.file.impl", FastFileSystem.class, FileSystem.class);
    conf.setInt("io.file.buffer.size", 1 << 17);
    return conf;
  }
}
