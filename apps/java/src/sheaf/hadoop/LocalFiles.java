package sheaf.hadoop;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/**
 * Hadoop's local file system, with its checksum files. Without its native library, Hadoop starts a
 * process for each permission that it reads or sets. This one asks the kernel.
 */
public final class LocalFiles extends LocalFileSystem {
  public LocalFiles() {
    super(new Raw());
  }

  /** Empty for a path of another file system. */
  static Optional<java.nio.file.Path> pathOf(Path path) {
    String scheme = path.toUri().getScheme();
    return scheme == null || scheme.equals("file")
        ? Optional.of(java.nio.file.Path.of(path.toUri().getPath()))
        : Optional.empty();
  }

  private static final class Raw extends RawLocalFileSystem {
    /** Reading keeps Hadoop's small buffer, since a larger one would change BYTES_READ. */
    private static final int LEAST_WRITE_BUFFER = 128 << 10;

    @Override
    public FSDataOutputStream create(
        Path path,
        FsPermission permission,
        boolean overwrites,
        int bufferSize,
        short replication,
        long blockSize,
        Progressable progress)
        throws IOException {
      int size =
          path.getName().endsWith(".crc") ? bufferSize : Math.max(bufferSize, LEAST_WRITE_BUFFER);
      return super.create(path, permission, overwrites, size, replication, blockSize, progress);
    }

    @Override
    public void setPermission(Path path, FsPermission permission) throws IOException {
      if (permission.getStickyBit()) {
        super.setPermission(path, permission);
      } else {
        Files.setPosixFilePermissions(
            pathToFile(path).toPath(), PosixFilePermissions.fromString(permission.toString()));
      }
    }

    @Override
    public FileStatus getFileStatus(Path path) throws IOException {
      FileStatus status = super.getFileStatus(path);
      PosixFileAttributes attributes =
          Files.readAttributes(pathToFile(path).toPath(), PosixFileAttributes.class);
      return new FileStatus(
          status.getLen(),
          status.isDirectory(),
          status.getReplication(),
          status.getBlockSize(),
          status.getModificationTime(),
          status.getAccessTime(),
          FsPermission.valueOf("-" + PosixFilePermissions.toString(attributes.permissions())),
          attributes.owner().getName(),
          attributes.group().getName(),
          status.getPath());
    }
  }
}
