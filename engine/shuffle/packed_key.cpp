#include "sheaf/detail/packed_key.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace sheaf::detail {
namespace {

PackedKey long_key(std::uint64_t hash, std::string_view key, Arena& arena) {
  char* copy = arena.allocate(sizeof(std::size_t) + key.size());
  store(copy, key.size());
  copy_into_padded(copy + sizeof(std::size_t), key);
  return {hash, std::bit_cast<std::uint64_t>(copy) | PackedKey::long_tag};
}

}  // namespace

PackedKey PackedKey::pack(std::string_view key, Arena& arena) {
  if (key.size() > max_inline) return long_key(XXH3_64bits(key.data(), key.size()), key, arena);
  std::array<char, sizeof(PackedKey)> bytes{};
  copy_bytes(bytes.data(), key);
  bytes.back() = static_cast<char>(key.size() + 1);
  return std::bit_cast<PackedKey>(bytes);
}

PackedKey PackedKey::copied_to(Arena& arena) const { return long_key(low, view(), arena); }

}  // namespace sheaf::detail
