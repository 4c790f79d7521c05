#include "streaming/feed_log.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace sheaf::streaming {

void FeedLog::start_file(const std::string& path, std::uint64_t offset,
                         std::uint64_t lines_before) {
  // More lines than the pipe and the buffers on both sides of it can hold.
  constexpr std::uint64_t most_in_flight = 1U << 20U;
  while (files_.size() > 1 && files_[1].lines_before + most_in_flight < lines_before)
    files_.pop_front();
  files_.push_back({path, offset, lines_before});
}

std::string FeedLog::describe(std::uint64_t first, std::uint64_t last) const {
  if (files_.empty() || last <= files_.front().lines_before) return "";
  first = std::max(first, files_.front().lines_before + 1);
  if (first >= last) return fmt::format("The last input that it read was {}", place_of(last));
  return fmt::format("The last input that it read runs from {} to {}", place_of(first),
                     place_of(last));
}

std::string FeedLog::place_of(std::uint64_t line) const {
  const File& file = *std::prev(std::ranges::lower_bound(files_, line, {}, &File::lines_before));
  return fmt::format("{} {} of {}{}", unit_, line - file.lines_before, file.path,
                     file.offset > 0 ? fmt::format(" (counted from byte {})", file.offset) : "");
}

}  // namespace sheaf::streaming
