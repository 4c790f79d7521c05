package sheaf.hadoop;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;

/** An exception from a job's code, with the place in the input where it happened. */
final class Failure extends IOException {
  private static final long serialVersionUID = 1;

  /** A failure that the engine has printed, or will. */
  static final class Reported extends IOException {
    private static final long serialVersionUID = 1;

    Reported(byte[] message) {
      super(new String(message, UTF_8));
    }
  }

  /** Given up when a task fails, so that even an OutOfMemoryError can be described. */
  private static volatile byte[] reserve = new byte[1 << 20];

  Failure(String place, Throwable cause) {
    super(place, cause);
  }

  static void makeRoom() {
    reserve = null;
  }

  /** The engine calls this with whatever a call into Java threw. */
  static byte[] describe(Throwable thrown) {
    String text =
        thrown instanceof Failure
            ? text(thrown.getMessage(), thrown.getCause())
            : text("the job failed", thrown);
    return text.getBytes(UTF_8);
  }

  /** The stack ends where sheaf called the job's code. */
  static String text(String place, Throwable cause) {
    StackTraceElement[] stack = cause.getStackTrace();
    int end = stack.length;
    while (end > 1
        && stack[end - 1].getClassName().matches("sheaf\\.hadoop\\..*|java\\.lang\\.Thread")) {
      end--;
    }
    cause.setStackTrace(Arrays.copyOf(stack, end));
    StringWriter text = new StringWriter().append(place).append(":\n");
    cause.printStackTrace(new PrintWriter(text));
    if (cause instanceof ClassCastException
        && String.valueOf(cause.getMessage())
            .matches("class (\\S+) cannot be cast to class \\1 .*")) {
      text.append("A library has kept another task's copy of that class. Try --statics shared.");
    } else if (cause instanceof OutOfMemoryError) {
      text.append(
          "Tasks share one heap. Give it more, as in --jvm -Xmx8g, or use fewer --threads.");
    }
    return text.toString().stripTrailing();
  }
}
