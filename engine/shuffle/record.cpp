#include "shuffle/record.hpp"

#include "sheaf/detail/packed_key.hpp"

namespace sheaf::shuffle {

int RecordFormat::compare_by_job(std::string_view left, std::string_view right) const {
  // A part's number alone stands for the start of that part.
  if (left.size() <= part_size || right.size() <= part_size || left == right ||
      part_of(left, part_size) != part_of(right, part_size))
    return left.compare(right);
  return key_order->compare(left.substr(part_size), right.substr(part_size));
}

std::vector<std::uint64_t> RecordFormat::ranks_by_job(
    std::span<const std::string_view> keys) const {
  // The job's order is slow, so it is spared most repeats. A slot holds the last key that hashed
  // to it.
  std::vector<std::uint32_t> slots(2 * std::bit_ceil(keys.size()));
  std::vector<std::string_view> distinct;
  std::vector<std::uint64_t> ranks(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const std::string_view key = keys[i].substr(part_size);
    std::uint32_t& slot = slots[(detail::PackedKey::hash_of(key) >> 32U) & (slots.size() - 1)];
    if (slot >= distinct.size() || distinct[slot] != key) {
      slot = static_cast<std::uint32_t>(distinct.size());
      distinct.push_back(key);
    }
    ranks[i] = slot;
  }
  key_order->rank(distinct, std::span(slots).first(distinct.size()));
  for (std::size_t i = 0; i < keys.size(); ++i)
    ranks[i] = std::uint64_t{part_of(keys[i], part_size)} << 32U | slots[ranks[i]];
  return ranks;
}

}  // namespace sheaf::shuffle
