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

PackedKey short_key(std::string_view key) {
  std::array<char, sizeof(PackedKey)> bytes{};
  copy_bytes(bytes.data(), key);
  bytes.back() = static_cast<char>(key.size() + 1);
  return std::bit_cast<PackedKey>(bytes);
}

}  // namespace

PackedKey PackedKey::pack(std::string_view key, Arena& arena) {
  return key.size() > max_inline ? long_key(hash_of(key), key, arena) : short_key(key);
}

std::uint64_t PackedKey::hash_of(std::string_view key) {
  return key.size() > max_inline ? XXH3_64bits(key.data(), key.size()) : short_key(key).hash();
}

PackedKey PackedKey::copied_to(Arena& arena) const { return long_key(low, view(), arena); }

}  // namespace sheaf::detail
