package sheaf.hadoop;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;

/** The options of {@code sheaf jar}. The engine parses them, and says what concerns this side. */
final class Settings {
  /** Holds the options, with commas between them, for a program that sheaf did not start. */
  private static final String OPTIONS = "sheaf.options";

  private static volatile List<String> fromLauncher;

  final byte[][] options;
  boolean regroupsFiles;
  boolean sharesStatics;
  boolean keepsStaticsApart;

  private Settings(List<String> options) {
    this.options = options.stream().map(option -> option.getBytes(UTF_8)).toArray(byte[][]::new);
  }

  static void launch(List<String> options) {
    fromLauncher = options;
  }

  static boolean isLaunched() {
    return fromLauncher != null;
  }

  static Settings of(Configuration conf) throws IOException {
    Settings settings =
        new Settings(
            Optional.ofNullable(fromLauncher).orElse(List.of(conf.getTrimmedStrings(OPTIONS))));
    Engine.load();
    Engine.parse(settings.options, settings);
    return settings;
  }
}
