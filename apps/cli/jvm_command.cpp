#include "cli/jvm_command.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ranges>

#include "sheaf/scan.hpp"

namespace sheaf::cli {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(*-mt-unsafe): sheaf never sets a variable
  return value == nullptr ? "" : value;
}

/// It lies in lib/sheaf, below a build directory or beside an installation's bin.
std::string find_adapter(FileSystem& files) {
  const std::string program = files.resolve("/proc/self/exe");
  for (const char* place : {"/lib/sheaf/sheaf-hadoop.jar", "/../lib/sheaf/sheaf-hadoop.jar"}) {
    const std::string path = program.substr(0, program.rfind('/')) + place;
    if (files.status(path).kind == FileStatus::Kind::regular) return files.resolve(path);
  }
  throw Error(
      "this sheaf was built without its Java part. To build that, run `./dev extras` in the source "
      "directory; the .deb has it too");
}

bool holds_hadoop(const std::string& class_path, FileSystem& files) {
  const RE2 core("hadoop-(common|client-api|core)[^/]*\\.jar$");
  for (const auto part : std::views::split(class_path, ':')) {
    const std::string entry(part.begin(), part.end());
    for (const std::string& path :
         entry.ends_with('*') ? files.expand(entry) : std::vector{entry}) {
      if (RE2::PartialMatch(path, core)) return true;
    }
  }
  return false;
}

/// Empty if there is no such command.
std::string ask_hadoop() {
  // NOLINTNEXTLINE(*-env33-c,*-command-processor): the command is a constant
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> pipe(
      ::popen("hadoop classpath 2>/dev/null", "re"), ::pclose);
  std::string text;
  for (int letter = 0; pipe && (letter = std::fgetc(pipe.get())) != EOF;)
    text += static_cast<char>(letter);
  while (text.ends_with('\n')) text.pop_back();
  return text.substr(text.rfind('\n') + 1);
}

/// HADOOP_CLASSPATH often holds only a job's extra jars, which then come after Hadoop's own.
std::string hadoop_class_path(const JarSettings& settings, FileSystem& files) {
  std::string given = settings.class_path;
  for (const auto& ask :
       {std::function([] { return variable("HADOOP_CLASSPATH"); }), {ask_hadoop}}) {
    if (holds_hadoop(given, files)) break;
    const std::string more = ask();
    given = fmt::format("{}{}{}", more, more.empty() || given.empty() ? "" : ":", given);
  }
  if (given.empty()) {
    throw UsageError(
        "Hadoop's jars are not found. Name them with --classpath or HADOOP_CLASSPATH, or put "
        "`hadoop` on the PATH");
  }
  return given;
}

/// The user's options come last, and so win, except where the JVM would refuse to have both.
std::vector<std::string> jvm_options(const JarSettings& settings, const Options& options) {
  std::vector<std::string> own;
  for (const char* name : {"HADOOP_OPTS", "HADOOP_CLIENT_OPTS"}) {
    const std::string text = variable(name);
    for (const std::string_view word : words(text)) own.emplace_back(word);
  }
  own.insert(own.end(), settings.jvm_options.begin(), settings.jvm_options.end());
  const std::string given =
      fmt::format("{} {} {} {}", fmt::join(own, " "), variable("JAVA_TOOL_OPTIONS"),
                  variable("JDK_JAVA_OPTIONS"), variable("_JAVA_OPTIONS"));

  std::vector<std::string> all{"-XX:-UsePerfData", "-Dslf4j.internal.verbosity=ERROR"};
  if (!RE2::PartialMatch(given, "-XX:\\+Use\\w+GC")) all.emplace_back("-XX:+UseParallelGC");
  // Records die young. Left alone, the JVM would spread them over a third of its heap.
  if (!RE2::PartialMatch(given, "-Xm[nsx]|NewSize|NewRatio|HeapSize|RAM")) {
    all.push_back(
        fmt::format("-Xmn{}m", 32 + 16 * (options.threads > 0 ? options.threads : usable_cores())));
  }
  if (const std::string home = variable("HADOOP_HOME"); !home.empty())
    all.push_back("-Djava.library.path=" + home + "/lib/native");
  all.insert(all.end(), own.begin(), own.end());
  return all;
}

}  // namespace

process::Command jvm_command(const JarSettings& settings, const Options& options) {
  const std::string adapter = find_adapter(*options.files);
  const std::string home = variable("JAVA_HOME");
  std::vector<std::string> arguments = jvm_options(settings, options);
  arguments.insert(arguments.begin(), home.empty() ? "java" : home + "/bin/java");
  // The adapter is first, so that Hadoop asks its provider before the others.
  arguments.insert(arguments.end(),
                   {"-cp", adapter + ":" + hadoop_class_path(settings, *options.files),
                    "sheaf.hadoop.Launcher"});
  return {std::move(arguments), process::current_environment()};
}

}  // namespace sheaf::cli
