#include "process/spawn.hpp"

#include <spawn.h>
#include <unistd.h>

#include <csignal>

#include "sheaf/error.hpp"

namespace sheaf::process {
namespace {

/// sheaf ignores these, and a child would inherit that.
constexpr std::array ignored_signals{SIGPIPE, SIGXFSZ};

std::vector<char*> pointers_to(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

pid_t spawn(const Command& command, const Streams& streams, Group group) {
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  for (int number = 0; const int stream : streams)
    ::posix_spawn_file_actions_adddup2(&actions, stream, number++);
  if (!command.directory.empty())
    ::posix_spawn_file_actions_addchdir_np(&actions, command.directory.c_str());

  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t signals;
  ::sigemptyset(&signals);
  ::posix_spawnattr_setsigmask(&attributes, &signals);
  for (const int signal : ignored_signals) ::sigaddset(&signals, signal);
  ::posix_spawnattr_setsigdefault(&attributes, &signals);
  constexpr short usual = POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK;
  ::posix_spawnattr_setflags(&attributes,
                             group == Group::own ? usual | POSIX_SPAWN_SETPGROUP : usual);

  pid_t child = 0;
  const int code = ::posix_spawnp(&child, command.arguments.front().c_str(), &actions, &attributes,
                                  pointers_to(command.arguments).data(),
                                  pointers_to(command.environment).data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (code != 0) throw SystemError("start", command.arguments.front(), code);
  return child;
}

void execute(const Command& command, const Streams& streams) {
  for (int number = 0; const int stream : streams) ::dup2(stream, number++);
  ::closefrom(static_cast<int>(streams.size()));
  if (!command.directory.empty() && ::chdir(command.directory.c_str()) != 0) return;

  for (const int signal : ignored_signals) std::signal(signal, SIG_DFL);
  sigset_t none;
  ::sigemptyset(&none);
  ::pthread_sigmask(SIG_SETMASK, &none, nullptr);
  ::execvpe(command.arguments.front().c_str(), pointers_to(command.arguments).data(),
            pointers_to(command.environment).data());
}

std::vector<std::string> current_environment() {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  return entries;
}

}  // namespace sheaf::process
