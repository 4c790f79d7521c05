package sheaf.hadoop;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;

/** The calls into C++, which natives.cpp implements. All text crosses as UTF-8. */
final class Engine {
  private static boolean isLoaded;

  private Engine() {}

  /** Loads the library that lies beside this jar. It comes before any other call. */
  static synchronized void load() throws IOException {
    if (isLoaded) {
      return;
    }
    try {
      Path jar = Path.of(Engine.class.getProtectionDomain().getCodeSource().getLocation().toURI());
      System.load(jar.toRealPath().resolveSibling("libsheaf-hadoop.so").toString());
    } catch (URISyntaxException | UnsatisfiedLinkError e) {
      throw new IOException("sheaf's library must lie beside its jar: " + e.getMessage(), e);
    }
    isLoaded = true;
  }

  /** Checks the options, and sets the fields of {@code settings} from them. */
  static native void parse(byte[][] options, Settings settings) throws IOException;

  /** Runs a job to its commit. It prints a failure, and then throws a short form of it. */
  static native void run(byte[][] options, SubmittedJob job) throws IOException;

  // Channel describes the rest.

  static native void emit(long channel, Task task, byte[] pairs, int size) throws IOException;

  static native void combine(long channel, Task task) throws IOException;

  static native byte[] fill(long channel, byte[] reuse) throws IOException;

  static native void capture(long channel, boolean isMain, byte[] key, byte[] value)
      throws IOException;

  static native void poll(long channel, long bytesRead) throws IOException;
}
