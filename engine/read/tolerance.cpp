#include "sheaf/tolerance.hpp"

#include <fmt/format.h>

#include "sheaf/error.hpp"

namespace sheaf {

bool Tolerance::read(Reader& reader, const Input& input, Batch& batch, bool* has_skipped) {
  try {
    return reader.read(batch);
  } catch (const DataError& damage) {
    if (allowed_ == 0) throw;
    const std::optional<std::uint64_t> resumed = input.is_broken() ? std::nullopt : reader.resume();
    const std::optional<std::uint64_t> end = resumed ? resumed : input.size();
    const std::uint64_t lost = std::max(end.value_or(0), damage.offset()) - damage.offset();

    const std::scoped_lock lock(mutex_);
    if (losses_.size() == allowed_) {
      throw Error(fmt::format("{} (and --skip-bad {} is used up)", damage.what(), allowed_));
    }
    if (has_skipped != nullptr) *has_skipped = true;
    lost_bytes_ += lost;
    lost_ends_ += end ? 0U : 1U;
    losses_.emplace(std::pair(input.path(), damage.offset()),
                    fmt::format("{}; lost {}", damage.what(),
                                end ? fmt::format("{} bytes", lost) : "the rest of the file"));
    return resumed.has_value();
  }
}

std::vector<std::string> Tolerance::losses() const {
  std::vector<std::string> lines;
  lines.reserve(losses_.size());
  for (const auto& [place, line] : losses_) lines.push_back(line);
  return lines;
}

}  // namespace sheaf
