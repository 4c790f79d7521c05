#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "shuffle/store.hpp"

namespace sheaf::shuffle {

/// The start of a record in a run, or the run's end.
struct Position {
  std::uint64_t offset = 0;
  std::uint64_t index = 0;
};

/// Sorted records back to back, the same in memory and on disk. It never changes, so threads may
/// read it at once.
struct Run {
  struct Mark {
    Position position;
    std::uint64_t weight = 0;  // Of the records before it.
  };

  Extent extent;
  std::vector<Mark> marks;  // The first record, a sparse choice of others, and the end.
  std::size_t largest_record = 0;
  std::size_t largest_blob = 0;
  std::uint64_t first_sequence = 0;

  Position end() const { return marks.back().position; }
  std::uint64_t weight() const { return marks.back().weight; }

  /// At most `size` leading bytes of the key at a mark. They last as long as `scratch` is unused.
  std::string_view key_at(std::size_t mark, std::size_t size, Buffer& scratch) const;
  /// For each of the ascending keys, the first record that is not below it.
  std::vector<Position> lower_bounds(std::span<const std::string> keys, RecordFormat format) const;
};

std::uint64_t weight_of(std::span<const Run> runs);

/// Lays sorted records down as a run whose size and weight are known.
class RunWriter {
 public:
  /// An extent in memory needs Buffer::padding bytes to spare. `scratch` gathers records for the
  /// disk.
  RunWriter(Extent extent, std::uint64_t weight, Buffer& scratch);

  void append(std::span<const RecordRef> records);
  Run finish() &&;

 private:
  void flush(std::uint64_t end_offset);

  Run run_;
  Run::Mark end_;
  std::uint64_t mark_spacing_;
  std::uint64_t next_mark_ = 0;
  Buffer& pending_;
};

}  // namespace sheaf::shuffle
