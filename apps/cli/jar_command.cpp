// Starts the JVM for `sheaf jar`, and cleans up after it. The jobs run inside that JVM: see
// apps/java.

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <boost/filesystem/operations.hpp>
#include <csignal>
#include <cstring>
#include <ranges>

#include "cli/arguments.hpp"
#include "cli/command.hpp"
#include "cli/jvm_command.hpp"
#include "cli/signals.hpp"

namespace sheaf::cli {
namespace {

/// The JVM's private directory. Scratch.java writes the marks that are read here.
class JvmScratch {
 public:
  explicit JvmScratch(const Options& options) : files_(*options.files) {
    const std::string base =
        options.temp.empty() ? boost::filesystem::temp_directory_path().string() : options.temp;
    if (files_.status(base).kind != FileStatus::Kind::directory)
      throw UsageError("--temp " + base + " is not a directory");
    // Hidden, so that it is no input even if it lies among them.
    path = join_path(files_.resolve(base), ".sheaf-jar-XXXXXX");
    if (::mkdtemp(path.data()) == nullptr) throw SystemError("create", path, errno);
  }
  JvmScratch(const JvmScratch&) = delete;
  JvmScratch& operator=(const JvmScratch&) = delete;
  ~JvmScratch() {
    boost::system::error_code ignored;
    boost::filesystem::remove_all(path, ignored);
  }

  bool has_findings() const {
    return files_.status(join_path(path, "findings")).kind != FileStatus::Kind::missing;
  }

  /// Removes what the jobs that never ended have left, and returns whether there was such a job.
  bool clean_up_jobs() const {
    bool found = false;
    for (const std::string& name : files_.open_directory(path)->names()) {
      if (!name.starts_with("running-")) continue;
      found = true;
      const std::string paths = read_whole_file(files_, join_path(path, name));
      for (const auto part : std::views::split(paths, '\0')) {
        const std::string leftover(part.begin(), part.end());
        if (leftover.empty()) continue;
        files_.remove_all(leftover);
        // An output directory that is now empty would stop the next run.
        if (leftover.ends_with("/_temporary"))
          ::rmdir(leftover.substr(0, leftover.rfind('/')).c_str());
      }
    }
    return found;
  }

  std::string path;

 private:
  FileSystem& files_;
};

/// Returns the status from waitpid. The JVM ends if this process is interrupted or dies.
int run_jvm(const process::Command& command, const std::atomic<bool>& interrupted) {
  sigset_t child_ended;
  ::sigemptyset(&child_ended);
  ::sigaddset(&child_ended, SIGCHLD);
  ::pthread_sigmask(SIG_BLOCK, &child_ended, nullptr);
  std::signal(SIGCHLD, SIG_DFL);  // If it were ignored, the status would be lost.
  const pid_t child = ::fork();
  if (child < 0) throw SystemError("start", "the JVM", errno);
  if (child == 0) {
    ::prctl(PR_SET_PDEATHSIG, SIGTERM);
    process::execute(command, {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO});
    fmt::print(stderr,
               "sheaf: error: cannot start {}: {}; install Java 11 or later, or set JAVA_HOME\n",
               command.arguments.front(), ::strerrordesc_np(errno));
    ::_exit(1);
  }

  constexpr timespec tick{0, 50'000'000};
  constexpr int ticks_to_clean_up = 60;
  int status = 0;
  for (int ticks = 0; ::waitpid(child, &status, WNOHANG) == 0; ticks += interrupted ? 1 : 0) {
    if (ticks == 1) ::kill(child, SIGTERM);
    if (ticks == ticks_to_clean_up) ::kill(child, SIGKILL);
    ::sigtimedwait(&child_ended, nullptr, &tick);
  }
  return status;
}

class JarCommand final : public Command {
 public:
  using Command::Command;

  /// Everything from the jar on is the program's, whatever it looks like.
  std::vector<std::string> take_own(std::span<const std::string> arguments) override {
    const Flags known = flags();
    auto jar = arguments.begin();
    while (jar != arguments.end() && jar->starts_with('-')) {
      const auto flag = std::ranges::find(known.all(), *jar++, long_name);
      if (flag != known.all().end() && !flag->value_name.empty() && jar != arguments.end()) ++jar;
    }
    own_.assign(arguments.begin(), jar);
    program_.assign(jar, arguments.end());
    return own_;
  }

  void declare(Flags& flags) override { settings_.declare(flags, options, registry); }

  int run(const std::vector<std::string>& /*operands*/) override {
    if (program_.empty())
      throw UsageError("a jar is needed, as in `jar job.jar Main input output`");
    if (options.files->status(program_.front()).kind != FileStatus::Kind::regular)
      throw UsageError("there is no jar " + program_.front());
    if (options.split == own_splits && !settings_.benches &&
        (options.depth || options.split_size > 0))
      throw UsageError("--depth and --split-size go with --split");

    process::Command command = jvm_command(settings_, options);
    const std::atomic<bool>& interrupted = defer_interrupts();
    const JvmScratch scratch(options);
    command.arguments.insert(command.arguments.end(), {scratch.path, std::to_string(own_.size())});
    for (const auto* part : {&own_, &program_})
      command.arguments.insert(command.arguments.end(), part->begin(), part->end());

    const int status = run_jvm(command, interrupted);
    const bool was_running = scratch.clean_up_jobs();
    if (interrupted) throw Cancelled();
    if (WIFSIGNALED(status)) {
      console.error(fmt::format("the JVM died: {}", ::sigdescr_np(WTERMSIG(status))));
      return 128 + WTERMSIG(status);
    }
    if (was_running)
      console.error("the JVM ended while a job was running, so that job has no output");
    if (WEXITSTATUS(status) != 0) return WEXITSTATUS(status);
    return was_running || scratch.has_findings() ? 1 : 0;
  }

 private:
  JarSettings settings_;
  std::vector<std::string> own_;
  std::vector<std::string> program_;
};

}  // namespace

std::unique_ptr<Command> jar_command(Context& context) {
  return std::make_unique<JarCommand>(context);
}

}  // namespace sheaf::cli
