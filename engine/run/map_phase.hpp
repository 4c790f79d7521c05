#pragma once

#include <vector>

#include "run/planned_job.hpp"
#include "sheaf/run.hpp"
#include "shuffle/run_builder.hpp"

namespace sheaf {

/// How the job's records are laid out and ordered in the shuffle.
shuffle::RecordFormat record_format(const PlannedJob& planned);

/// Maps every task into sorted runs, and adds counters and losses to `result`.
std::vector<shuffle::Run> run_map_phase(PlannedJob& planned, const Budget& budget,
                                        shuffle::Store& store, Result& result);

}  // namespace sheaf
