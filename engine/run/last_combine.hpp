#pragma once

#include "run/stage_context.hpp"
#include "shuffle/ranges.hpp"

namespace sheaf {

/// Runs PreparedJob::last_combine over the ranges, and sorts what it emits into new runs.
std::vector<shuffle::Run> run_last_combine(const StageContext& context,
                                           const shuffle::Ranges& ranges,
                                           shuffle::RecordFormat format);

}  // namespace sheaf
