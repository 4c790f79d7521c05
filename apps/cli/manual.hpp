#pragma once

// What is made from the definitions of the commands, jobs and flags, apart from --help.

#include <span>
#include <string>

#include "cli/command.hpp"

namespace sheaf::cli {

std::string man_page(const std::string& program, Context& context);
std::string markdown_page(const std::string& program, Context& context);

/// What the last of `words` could become, one a line. Nothing leaves it to the shell's file names.
std::string completions(std::span<const std::string> words, Context& context);

}  // namespace sheaf::cli
