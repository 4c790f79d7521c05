#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sheaf::cli {

/// Such as "1.5 GiB".
std::string human_size(std::uint64_t bytes);
/// Such as "1 file" or "12,000 files".
std::string counted(std::uint64_t count, std::string_view noun);
/// Control characters in a file's name must not reach the terminal.
std::string printable(std::string_view text);

}  // namespace sheaf::cli
