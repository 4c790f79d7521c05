#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "shuffle/run.hpp"

namespace sheaf::shuffle {

struct MergeLimits {
  std::size_t workers = 1;
  std::size_t fan_in = 2;  // The most runs that one merge can hold open.
  std::size_t memory = 0;  // For each merge.
};

struct Compaction : MergeLimits {
  RecordFormat format;
  std::function<void()> stop_if_cancelled;
};

/// Merges runs into longer ones on disk until no more than `fan_in` are left, and returns the
/// number of records that it wrote. Only input hundreds of times a worker's memory needs it.
std::uint64_t compact(std::vector<Run>& runs, Store& store, const Compaction& how);

}  // namespace sheaf::shuffle
