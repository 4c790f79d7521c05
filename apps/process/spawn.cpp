#include "process/spawn.hpp"

#include <spawn.h>
#include <sys/wait.h>

#include <csignal>

namespace sheaf::process {

pid_t spawn(Spawn how) {
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  for (int stream = 0; stream < 3; ++stream) {
    ::posix_spawn_file_actions_adddup2(&actions, how.streams.at(static_cast<std::size_t>(stream)),
                                       stream);
  }
  if (!how.directory.empty())
    ::posix_spawn_file_actions_addchdir_np(&actions, how.directory.c_str());

  // sheaf ignores these two, and a child would inherit that.
  sigset_t usual;
  ::sigemptyset(&usual);
  ::sigaddset(&usual, SIGPIPE);
  ::sigaddset(&usual, SIGXFSZ);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigdefault(&attributes, &usual);
  ::posix_spawnattr_setpgroup(&attributes, how.group.value_or(0));
  ::posix_spawnattr_setflags(&attributes, how.group ? POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP
                                                    : POSIX_SPAWN_SETSIGDEF);

  std::vector<char*> arguments;
  arguments.reserve(how.arguments.size() + 1);
  for (std::string& argument : how.arguments) arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  how.environment.push_back(nullptr);
  pid_t child = 0;
  const int code = ::posix_spawnp(
      &child, arguments.front(), &actions, &attributes, arguments.data(),
      how.environment.size() > 1 ? const_cast<char* const*>(how.environment.data()) : environ);
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (code != 0) throw SystemError("start", how.arguments.front(), code);
  return child;
}

pid_t ChildGroup::id() {
  const std::scoped_lock lock(mutex_);
  if (leader_ == 0) {
    Pipe pipe;
    constexpr const char* script =
        R"(trap '' HUP INT TERM; read _; [ -z "$1" ] || rm -rf -- "$1"; kill -s KILL 0)";
    leader_ = spawn({.arguments = {"/bin/sh", "-c", script, "sheaf-reaper", directory_},
                     .streams = {pipe.reading.get(), 2, 2},
                     .group = 0});
    lifeline_ = std::move(pipe.writing);
  }
  return leader_;
}

ChildGroup::~ChildGroup() {
  lifeline_.close();
  if (leader_ > 0) TEMP_FAILURE_RETRY(::waitpid(leader_, nullptr, 0));
}

}  // namespace sheaf::process
