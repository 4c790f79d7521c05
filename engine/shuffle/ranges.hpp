#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sheaf/groups.hpp"
#include "shuffle/merger.hpp"

namespace sheaf::shuffle {

/// A stretch of the key space: some whole parts, or a share of one. No group is in two.
struct Range {
  std::uint32_t first_part = 0;
  std::uint32_t last_part = 0;
  std::uint32_t index_in_part = 0;
  bool ends_part = true;
};

struct RangeLimits {
  std::uint64_t weight = 0;  // Of a range, unless so many would not fit the memory.
  std::size_t memory = 0;    // For the samples, and for where each range starts in each run.
  /// Small parts share a range. Only so many, since even an empty one is a file to create.
  std::uint32_t parts = 16;
};

/// Cuts the runs into ranges of about equal work that can be merged independently. The cuts come
/// from a sample of all the data, so sorted or skewed input is cut as evenly as any other.
class Ranges {
 public:
  /// The runs must outlive it. `group_size` is for the job's own keys.
  Ranges(std::span<const Run> runs, RecordFormat format, RangeLimits limits,
         const GroupSize& group_size);

  /// In key order. Every part is in at least one, even if it is empty.
  const std::vector<Range>& all() const { return ranges_; }
  std::vector<RunSlice> slices(std::size_t range) const;
  /// The sequence number of the first pair that a reducer or combiner emits for this range.
  std::uint64_t first_sequence(std::size_t range) const {
    return std::uint64_t{range} << sequence_shift(ranges_.size());
  }

 private:
  std::span<const Run> runs_;
  std::vector<Range> ranges_;
  std::vector<std::vector<Position>> starts_;  // For each run, of each range.
};

}  // namespace sheaf::shuffle
