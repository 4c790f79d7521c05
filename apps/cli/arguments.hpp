#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sheaf/flags.hpp"

namespace sheaf::cli {

/// Sets the flags in the order that they are given, and returns the other arguments. Returns
/// nothing if --help is among them. Throws UsageError.
std::optional<std::vector<std::string>> parse_arguments(const Flags& flags,
                                                        std::span<const std::string> arguments);

/// The flags under their headings, for --help.
std::string describe_flags(const Flags& flags);

/// One row of a two-column list, with its second column wrapped.
std::string help_row(const std::string& term, const std::string& text);

/// "--key".
std::string long_name(const Flag& flag);
/// "-k, --key FIELD".
std::string usage_of(const Flag& flag);

}  // namespace sheaf::cli
