#pragma once

#include <span>

#include "run/destination.hpp"
#include "run/stage_context.hpp"
#include "shuffle/ranges.hpp"

namespace sheaf {

struct Reduction {
  const shuffle::Ranges& ranges;
  shuffle::RecordFormat format;
  std::uint64_t weight;  // Of all the runs.
  std::span<const PartTarget> targets;
  Destination& destination;
  /// False for named outputs, which are only written.
  bool is_main = true;
};

/// Merges, reduces and writes every part.
void run_reduce_phase(const StageContext& context, const Reduction& reduction);

}  // namespace sheaf
