#pragma once

// A pair inside the shuffle:
//
//   u32 key size, big-endian | u16 tail size | key | tail
//   key:  [part number] [sequence, if the job keeps input order] the job's key
//   tail: [sequence, if the order of values matters] the value, or a Blob that says where it is
//
// Records sort by key and then by sequence, which is the place of the emit in the input.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "sheaf/bytes.hpp"
#include "sheaf/error.hpp"
#include "sheaf/key_order.hpp"

namespace sheaf::shuffle {

inline constexpr std::size_t header_size = 6;
inline constexpr std::size_t sequence_size = 8;
inline constexpr std::uint16_t blob_flag = 0x8000;
inline constexpr std::size_t max_inline_value = blob_flag - 1 - sequence_size;

/// Memory that sorting needs for each record, beyond the record.
inline constexpr std::size_t sort_overhead = 32;

/// A sequence number starts with the index of one of `count` pieces or ranges, shifted by so many
/// bits. The rest of it counts that one's emits.
inline unsigned sequence_shift(std::size_t count) {
  return 64 - static_cast<unsigned>(std::bit_width(count));
}

inline void check_size(std::string_view key, std::string_view value) {
  if (std::max(key.size(), value.size()) > max_record_size) [[unlikely]]
    throw Error("a key or value is larger than the limit of 1 GiB");
}

/// Returns the place of the key. `tail_size` may have blob_flag set.
inline char* put_header(char* to, std::size_t key_size, std::size_t tail_size) {
  store_big_endian(to, static_cast<std::uint32_t>(key_size));
  store(to + 4, static_cast<std::uint16_t>(tail_size));
  return to + header_size;
}

/// A record in memory that something else owns.
class RecordRef {
 public:
  RecordRef() = default;
  explicit RecordRef(const char* start) : start_(start) {}

  const char* start() const { return start_; }
  std::size_t key_size() const { return load_big_endian<std::uint32_t>(start_); }
  std::size_t tail_size() const { return load<std::uint16_t>(start_ + 4) & (blob_flag - 1U); }
  bool has_blob() const { return (load<std::uint16_t>(start_ + 4) & blob_flag) != 0; }
  std::size_t size() const { return header_size + key_size() + tail_size(); }
  std::string_view key() const { return {start_ + header_size, key_size()}; }
  std::string_view tail() const { return {start_ + header_size + key_size(), tail_size()}; }
  std::string_view bytes() const { return {start_, size()}; }

  /// Covers a record of up to 128 bytes.
  void prefetch() const {
    __builtin_prefetch(start_);
    __builtin_prefetch(start_ + 64);
    __builtin_prefetch(start_ + 127);
  }

 private:
  const char* start_;
};

/// Which of the optional parts a job's records have.
struct RecordFormat {
  enum class Order : std::uint8_t { by_key, by_key_then_sequence, by_sequence };

  std::uint32_t parts = 1;
  std::size_t part_size = 0;
  Order order = Order::by_key;
  const KeyOrder* key_order = nullptr;  // In place of the order of bytes.

  static std::size_t size_for(std::uint32_t parts) {
    return parts > 1 ? (static_cast<std::size_t>(std::bit_width(parts - 1)) + 7) / 8 : 0;
  }
  std::size_t key_prefix() const {
    return part_size + (order == Order::by_sequence ? sequence_size : 0);
  }
  std::size_t tail_prefix() const {
    return order == Order::by_key_then_sequence ? sequence_size : 0;
  }

  static void put_part(char* key, std::size_t size, std::uint32_t part) {
    for (std::size_t i = size; i-- > 0; part >>= 8U) key[i] = static_cast<char>(part);
  }
  static std::uint32_t part_of(std::string_view key, std::size_t size) {
    std::uint32_t part = 0;
    for (std::size_t i = 0; i < size; ++i) part = part << 8U | static_cast<std::uint8_t>(key[i]);
    return part;
  }

  /// For keys that start with their part's number.
  int compare(std::string_view left, std::string_view right) const {
    return key_order == nullptr ? left.compare(right) : compare_by_job(left, right);
  }
  bool before(RecordRef left, RecordRef right) const {
    const int by_key = compare(left.key(), right.key());
    return by_key != 0 ? by_key < 0 : sequence_of(left) < sequence_of(right);
  }
  /// 0 where the order of values does not matter.
  std::uint64_t sequence_of(RecordRef record) const {
    return tail_prefix() > 0 ? load_big_endian<std::uint64_t>(record.tail().data()) : 0;
  }

  /// Both need a key_order. The ranks sort as compare() does.
  int compare_by_job(std::string_view left, std::string_view right) const;
  std::vector<std::uint64_t> ranks_by_job(std::span<const std::string_view> keys) const;
};

}  // namespace sheaf::shuffle
