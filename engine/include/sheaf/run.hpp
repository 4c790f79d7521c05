#pragma once

#include <string>
#include <vector>

#include "sheaf/counters.hpp"
#include "sheaf/options.hpp"
#include "sheaf/plan.hpp"
#include "sheaf/registry.hpp"

namespace sheaf {

class Job;

/// Wall-clock seconds.
struct Phases {
  double plan = 0;
  double map = 0;
  double cut = 0;  // Cutting the sorted runs into ranges, with any extra merge passes.
  double reduce = 0;
  double commit = 0;
};

struct Result {
  Counters counters;
  Phases seconds;
  /// What --skip-bad passed over, in input order: each place, its cause and what was lost.
  std::vector<std::string> losses;
};

/// Runs a job to its end, or throws and leaves no output. It prints nothing but the job's own
/// output, installs no signal handler, and may run on several threads at once.
Result run(const Job& job, const Options& options, const Registry& registry);

/// The checked plan that run() would follow.
Plan plan(const Job& job, const Options& options, const Registry& registry);

}  // namespace sheaf
