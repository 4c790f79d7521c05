#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "shuffle/record.hpp"

namespace sheaf::shuffle {

/// Sorts records that fit in cache, a few bytes of key at a time and with no comparison function:
/// it radix-sorts on the first bytes that differ, then does the same within each tie. The records
/// need 16 readable bytes after them. Under a job's own order, it sorts the ranks that the job
/// gives. One thread uses it, and its memory is kept between calls.
class Sorter {
 public:
  static constexpr std::size_t max_records = std::size_t{1} << 24U;

  explicit Sorter(RecordFormat format) : format_(format) {}

  /// The result lasts until the next call.
  std::span<const RecordRef> sort(std::span<const RecordRef> records);

 private:
  /// Keys are compared as if padded with zeros, so equal ones may still differ in size.
  enum class Criterion : std::uint8_t { few_keys, key, key_size, sequence };

  /// Entries whose records are equal in all earlier criteria, and in `depth` bytes of this one.
  struct Tie {
    std::uint32_t first;
    std::uint32_t count;
    std::uint32_t depth;
    Criterion criterion;
  };

  template <Criterion Of>
  void refine(Tie tie);
  void refine_few(Tie tie);
  void sort_by_job(std::span<const RecordRef> records);
  void find_ties(Tie sorted, unsigned bytes);

  RecordFormat format_;
  const RecordRef* records_ = nullptr;
  // An entry is five bytes of key above a three-byte index into records_.
  Buffer entries_;
  Buffer scratch_;
  std::vector<Tie> ties_;
  bool ties_are_common_ = false;  // Then one more radix pass costs less than settling them.
};

}  // namespace sheaf::shuffle
