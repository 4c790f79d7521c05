#pragma once

#include <sys/types.h>

#include <array>
#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

namespace sheaf::process {

struct Command {
  std::vector<std::string> arguments;
  std::vector<std::string> environment;  // Each NAME=VALUE.
  std::string directory{};
  std::string program{};  // Empty: the first argument is looked up in PATH.

  static constexpr auto fields = std::tuple{&Command::arguments, &Command::environment,
                                            &Command::directory, &Command::program};
};

/// A command's standard input, output and error.
using Streams = std::array<int, 3>;

enum class Group : std::uint8_t { inherited, own };

/// Throws SystemError.
pid_t spawn(const Command& command, const Streams& streams, Group group = Group::inherited);

/// The same in place of this process, which keeps no other descriptor. It returns only if it fails.
void execute(const Command& command, const Streams& streams);

/// This process's, as NAME=VALUE.
std::vector<std::string> current_environment();

}  // namespace sheaf::process
