package interop;

import java.nio.file.Path;
import java.util.List;

/** {@code Main DATA SCRATCH SHEAF [SUITE...]}: all checks share this one JVM. */
public final class Main {
  private Main() {}

  public static void main(String[] args) throws Exception {
    var testbed = new Testbed(Path.of(args[0]), Path.of(args[1]), args[2]);
    List<String> named = List.of(args).subList(3, args.length);
    List<String> all = List.of("checker", "mapfiles", "codecs", "streaming");
    for (String suite : named.isEmpty() ? all : named) {
      switch (suite) {
        case "checker" -> CheckerSuite.run(testbed);
        case "mapfiles" -> MapFileSuite.run(testbed);
        case "codecs" -> CodecSuite.run(testbed);
        case "streaming" -> StreamingSuite.run(testbed);
        default -> {
          System.err.println("no suite is called " + suite);
          System.exit(2);
        }
      }
    }
    System.exit(testbed.summarize() ? 0 : 1);
  }
}
