#pragma once

#include <vector>

#include "run/stage_context.hpp"

namespace sheaf {

/// How the job's records are laid out and ordered in the shuffle.
shuffle::RecordFormat record_format(const PlannedJob& planned);

/// Maps every task into sorted runs.
std::vector<shuffle::Run> run_map_phase(const StageContext& context);

}  // namespace sheaf
