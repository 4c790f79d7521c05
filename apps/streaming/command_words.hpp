#pragma once

// How the text of a command becomes a program and its arguments.

#include <string>
#include <string_view>
#include <vector>

namespace sheaf::streaming {

/// For a shell command. If it ends in a pipeline, a failure anywhere in that fails it.
std::vector<std::string> shell_words(const std::string& command);

/// Cuts a command as Hadoop does: at spaces and at quotes, with no escapes.
std::vector<std::string> hadoop_words(std::string_view command);

/// Where PATH finds a program, or "".
std::string find_program(const std::string& name);

}  // namespace sheaf::streaming
