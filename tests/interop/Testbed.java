package interop;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Runs sheaf, hands out scratch paths, and counts results. */
final class Testbed {
  interface Check {
    void run() throws Exception;
  }

  private final Path data;
  private final Path scratch;
  private final String sheaf;
  private int paths;
  private int passed;
  private int failed;

  Testbed(Path data, Path scratch, String sheaf) {
    this.data = data;
    this.scratch = scratch;
    this.sheaf = sheaf;
  }

  /** A path in tests/data. */
  Path data(String name) {
    return data.resolve(name);
  }

  /** A path that does not exist yet. */
  Path newPath() {
    return scratch.resolve(Integer.toString(paths++));
  }

  /** Runs a job and returns its output directory. {@code options} are parted by spaces. */
  Path runJob(String job, Path input, String options) throws IOException, InterruptedException {
    return run(Stream.of(job, input.toString()), options);
  }

  Path convert(Input input, String options) throws IOException, InterruptedException {
    String schema = input.schema().toString();
    return run(Stream.of("convert", input.directory().toString(), "--schema", schema), options);
  }

  void check(String name, Check check) {
    try {
      check.run();
      passed++;
      System.out.println("ok      " + name);
    } catch (Exception failure) {
      failed++;
      System.out.println("FAILED  " + name + ": " + failure);
    }
  }

  /** Prints the totals, and returns whether all passed. */
  boolean summarize() {
    System.out.println(passed + " passed, " + failed + " failed");
    return failed == 0;
  }

  private Path run(Stream<String> job, String options) throws IOException, InterruptedException {
    Path output = newPath();
    List<String> command = new ArrayList<>(List.of(sheaf, "run"));
    job.forEach(command::add);
    command.addAll(List.of(options.split(" ")));
    command.addAll(List.of("-o", output.toString(), "--no-sync", "--quiet"));
    execute(command);
    return output;
  }

  /** Runs a Hadoop Streaming command and returns its output directory. */
  Path streaming(String... arguments) throws IOException, InterruptedException {
    Path output = newPath();
    List<String> command = new ArrayList<>(List.of(sheaf, "streaming"));
    command.addAll(List.of(arguments));
    command.addAll(List.of("-output", output.toString(), "--no-sync", "--quiet"));
    execute(command);
    return output;
  }

  private static void execute(List<String> command) throws IOException, InterruptedException {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String log = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException(String.join(" ", command) + " failed: " + log.strip());
    }
  }
}
