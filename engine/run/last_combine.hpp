#pragma once

#include "run/step_context.hpp"
#include "shuffle/ranges.hpp"

namespace sheaf {

/// Runs PreparedJob::last_combine over the ranges, and sorts what it emits into new runs.
std::vector<shuffle::Run> run_last_combine(const StepContext& context,
                                           const shuffle::Ranges& ranges,
                                           shuffle::RecordFormat format, std::size_t worker_count);

}  // namespace sheaf
