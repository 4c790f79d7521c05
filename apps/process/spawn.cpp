#include "process/spawn.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "sheaf/error.hpp"

namespace sheaf::process {
namespace {

std::vector<char*> pointers_to(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

/// A command in the form that exec takes. Running it allocates nothing, as a child of vfork must
/// not.
class Prepared {
 public:
  Prepared(const Command& command, const Streams& streams)
      : command_(command),
        arguments_(pointers_to(command.arguments)),
        environment_(pointers_to(command.environment)),
        streams_(streams) {}

  void take_streams() const {
    for (int number = 0; const int stream : streams_) ::dup2(stream, number++);
  }

  /// Returns only if it fails.
  void execute() const {
    if (!command_.directory.empty() && ::chdir(command_.directory.c_str()) != 0) return;
    // sheaf ignores these, and a child would inherit that.
    for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_DFL);
    sigset_t none;
    ::sigemptyset(&none);
    ::pthread_sigmask(SIG_SETMASK, &none, nullptr);
    ::execvpe(command_.program.empty() ? arguments_.front() : command_.program.c_str(),
              arguments_.data(), environment_.data());
  }

 private:
  const Command& command_;
  std::vector<char*> arguments_;
  std::vector<char*> environment_;
  Streams streams_;
};

}  // namespace

// posix_spawn would make over a hundred more system calls, which is a tenth of a small task's time.
pid_t spawn(const Command& command, const Streams& streams, Group group) {
  const Prepared prepared(command, streams);
  volatile int code = 0;
  const pid_t child = ::vfork();  // NOLINT(*-unsafe-functions,*.vfork)
  if (child == 0) {
    if (group == Group::own) ::setpgid(0, 0);
    prepared.take_streams();
    prepared.execute();
    code = errno;
    ::_exit(1);
  }
  if (child < 0) code = errno;
  if (child > 0 && code != 0) ::waitpid(child, nullptr, 0);
  if (code != 0) throw SystemError("start", command.arguments.front(), code);
  return child;
}

void execute(const Command& command, const Streams& streams) {
  const Prepared prepared(command, streams);
  prepared.take_streams();
  ::closefrom(static_cast<int>(streams.size()));
  prepared.execute();
}

std::vector<std::string> current_environment() {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  return entries;
}

}  // namespace sheaf::process
