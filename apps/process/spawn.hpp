#pragma once

#include <sys/types.h>

#include <array>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "process/descriptor.hpp"

namespace sheaf::process {

struct Spawn {
  std::vector<std::string> arguments;      // The first is looked up in PATH.
  std::array<int, 3> streams{0, 1, 2};     // Its standard input, output and error.
  std::vector<const char*> environment{};  // Empty: this process's.
  std::string directory{};
  std::optional<pid_t> group{};  // 0 for a new one.
};

/// Throws SystemError.
pid_t spawn(Spawn how);

/// The process group of a job's children. Its leader waits on a pipe from this process, and when
/// that closes, even through SIGKILL, it kills the group, so no child or grandchild outlives the
/// job.
class ChildGroup {
 public:
  ChildGroup() = default;
  ChildGroup(const ChildGroup&) = delete;
  ChildGroup& operator=(const ChildGroup&) = delete;
  ~ChildGroup();

  /// A directory for the leader to remove at the end. Comes before id().
  void own(std::string directory) { directory_ = std::move(directory); }
  /// Starts the leader when it is first asked. Threads may call it at once.
  pid_t id();

 private:
  std::mutex mutex_;
  std::string directory_;
  pid_t leader_ = 0;
  Descriptor lifeline_;
};

}  // namespace sheaf::process
