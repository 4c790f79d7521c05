#pragma once

#include <span>

#include "output/destination.hpp"
#include "run/step_context.hpp"
#include "shuffle/ranges.hpp"

namespace sheaf {

struct Reduction {
  const shuffle::Ranges& ranges;
  shuffle::RecordFormat format;
  std::uint64_t weight;  // Of all the runs.
  std::size_t workers;
  std::span<const PartTarget> targets;
  Destination& destination;
  /// False for named outputs, which are only written.
  bool is_main = true;
};

/// Merges, reduces and writes every part.
void run_reduce_phase(const StepContext& context, const Reduction& reduction);

}  // namespace sheaf
