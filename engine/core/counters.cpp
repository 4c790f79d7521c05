#include "sheaf/counters.hpp"

#include <algorithm>
#include <array>

namespace sheaf {

void Counters::add(std::string_view name, std::int64_t amount) {
  auto total = totals_.find(name);
  if (total == totals_.end()) total = totals_.emplace(name, 0).first;
  total->second += amount;
}

void Counters::add(const Counters& other) {
  for (const auto& [name, amount] : other) add(name, amount);
}

std::int64_t Counters::operator[](std::string_view name) const {
  const auto total = totals_.find(name);
  return total == totals_.end() ? 0 : total->second;
}

bool counter::is_standard(std::string_view name) {
  constexpr std::array all{maps,           reduces,       bytes_read,     map_input, map_output,
                           shuffled_bytes, combine_input, combine_output, spilled,   spilled_bytes,
                           reduce_groups,  reduce_input,  reduce_output,  written,   bytes_written,
                           skipped_places, skipped_bytes, reused};
  return std::ranges::find(all, name) != all.end();
}

}  // namespace sheaf
