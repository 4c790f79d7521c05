#pragma once

#include <optional>
#include <string>
#include <vector>

#include "process/descriptor.hpp"
#include "process/file_facts.hpp"
#include "process/spawn.hpp"
#include "sheaf/bytes.hpp"

namespace sheaf::process {

/// A command that a Supervisor has started. It is killed with this object.
class Process {
 public:
  Process(Descriptor channel, std::string name)
      : channel_(std::move(channel)), name_(std::move(name)) {}
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// Readable when receive() has something to do; -1 once it never will.
  int descriptor() const { return channel_.get(); }
  /// Takes in what has been reported, without waiting. Throws if the command could not start.
  void receive();

  std::optional<int> status;  // As from waitpid.
  // Only for a command that is traced.
  std::vector<std::string> facts;
  std::string blind_spot;

 private:
  Descriptor channel_;
  std::string name_;
  Buffer received_;
};

/// A process that starts a job's commands. Linux makes it the parent of any descendant whose own
/// parent ends, even after setsid. When this object or this process ends, also by SIGKILL, it kills
/// them all.
class Supervisor {
 public:
  /// It is a fork of this process, so make it before much memory is in use. At the end it removes
  /// `directory`, if that is given.
  /// `threads` will call start().
  Supervisor(const FileFacts& facts, const std::string& directory, std::size_t threads);
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor();

  /// Threads may call it at once. The streams may be closed as soon as it returns.
  Process start(const Command& command, const Streams& streams, bool is_traced) const;

  /// A sandbox or a debugger may forbid it.
  bool can_trace() const;

 private:
  std::vector<Descriptor> controls_;  // One for each of its processes.
  pid_t id_ = 0;
};

}  // namespace sheaf::process
