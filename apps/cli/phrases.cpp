#include "cli/phrases.hpp"

#include <fmt/format.h>

#include "sheaf/bytes.hpp"

namespace sheaf::cli {

std::string human_size(std::uint64_t bytes) {
  if (bytes < kib) return fmt::format("{} B", bytes);
  double size = static_cast<double>(bytes) / kib;
  std::string_view units = "KMGTPE";
  for (; size >= kib; size /= kib) units.remove_prefix(1);
  return fmt::format("{:.1f} {}iB", size, units.front());
}

std::string counted(std::uint64_t count, std::string_view noun) {
  std::string plural(noun);
  if (count != 1)
    plural = noun.ends_with("ry") ? plural.substr(0, noun.size() - 1) + "ies" : plural + "s";
  return fmt::format("{} {}", fmt::group_digits(count), plural);
}

std::string printable(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    const bool is_control =
        (letter >= 0 && letter < ' ' && letter != '\n' && letter != '\t') || letter == '\x7f';
    safe +=
        is_control ? fmt::format("\\x{:02x}", static_cast<int>(letter)) : std::string(1, letter);
  }
  return safe;
}

}  // namespace sheaf::cli
