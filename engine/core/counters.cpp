#include "sheaf/counters.hpp"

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

}  // namespace sheaf
