package sheaf.hadoop;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;

/**
 * Settles the running jobs when the JVM exits. A job outlives a driver that exits, as on a cluster.
 * A signal kills it, and so does an exit from inside a task.
 */
final class ExitGuard {
  private static final long PATIENCE_MILLISECONDS = 500;
  private static final List<SubmittedJob> JOBS = new CopyOnWriteArrayList<>();

  private ExitGuard() {}

  static void install() {
    Runtime.getRuntime().addShutdownHook(new Thread(ExitGuard::settle, "sheaf exit"));
  }

  static void watch(SubmittedJob job) {
    JOBS.add(job);
  }

  static void forget(SubmittedJob job) {
    JOBS.remove(job);
  }

  private static void settle() {
    try {
      if (!JOBS.isEmpty()) {
        waitWhileOnlyTheDriverExits();
      }
      JOBS.forEach(job -> job.progress.kill());
      for (SubmittedJob job : JOBS) {
        if (!job.join(PATIENCE_MILLISECONDS)) {
          job.cleanUp();
        }
      }
    } catch (InterruptedException e) {
      JOBS.forEach(SubmittedJob::cleanUp);
    }
    Scratch.removeUnlessLauncherWill();
  }

  private static void waitWhileOnlyTheDriverExits() throws InterruptedException {
    for (SubmittedJob job : JOBS) {
      do {
        Optional<StackTraceElement[]> inTask = exitingStack(ExitGuard::isOfJob);
        if (inTask.isPresent()) {
          Throwable exit = new Throwable("a task must not end the JVM");
          exit.setStackTrace(inTask.get());
          System.err.println("sheaf: error: " + Failure.text("a task called System.exit", exit));
          return;
        }
        if (exitingStack(thread -> true).isEmpty()) {
          return;
        }
      } while (!job.join(PATIENCE_MILLISECONDS));
    }
  }

  private static boolean isOfJob(Map.Entry<Thread, StackTraceElement[]> thread) {
    return thread.getKey().getContextClassLoader() instanceof TaskLoader;
  }

  private static Optional<StackTraceElement[]> exitingStack(
      Predicate<Map.Entry<Thread, StackTraceElement[]>> isWanted) {
    for (Map.Entry<Thread, StackTraceElement[]> thread : Thread.getAllStackTraces().entrySet()) {
      StackTraceElement[] stack = thread.getValue();
      for (int i = 0; i < stack.length && isWanted.test(thread); i++) {
        if (stack[i].getClassName().equals("java.lang.Runtime")
            && stack[i].getMethodName().equals("exit")) {
          return Optional.of(Arrays.copyOfRange(stack, i, stack.length));
        }
      }
    }
    return Optional.empty();
  }
}
