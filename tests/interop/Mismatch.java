package interop;

/** Hadoop could read an output, and it is not what it should be. */
final class Mismatch extends Exception {
  private static final long serialVersionUID = 1;

  private Mismatch(String message) {
    super(message);
  }

  static void require(boolean condition, String format, Object... arguments) throws Mismatch {
    if (!condition) {
      throw new Mismatch(String.format(format, arguments));
    }
  }
}
