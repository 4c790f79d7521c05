#pragma once

#include <vector>

#include "run/destination.hpp"
#include "run/planned_job.hpp"
#include "sheaf/run.hpp"
#include "shuffle/ranges.hpp"

namespace sheaf {

/// How many leading bytes of the job's keys make a group. The job must outlive the result.
detail::GroupSize group_size_of(const detail::PreparedJob& job);

struct Reduction {
  const PlannedJob& planned;
  const Budget& budget;
  const shuffle::Ranges& ranges;
  shuffle::RecordFormat format;
  std::uint64_t weight;  // Of all the runs.
  const OutputFormat& writer;
  Destination& destination;
};

/// Merges, reduces and writes every part, and returns the counters.
Counters run_reduce_phase(const Reduction& reduction);

}  // namespace sheaf
