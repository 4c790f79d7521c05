#pragma once

#include "sheaf/program.hpp"

namespace sheaf {

/// What `check` changes in a job's own code. A sound job gives the same result whatever these are.
struct Variation {
  std::size_t combine_every = 0;  // Fold or combine only so many emits at a time; 1 is not at all.
  std::uint64_t value_order = 0;  // 1 reverses the values of each key, and more shuffles them.
};

/// The job with each of its programs wrapped. It holds each part in memory, so it is for samples.
Job varied(Job job, const Variation& variation);

}  // namespace sheaf
