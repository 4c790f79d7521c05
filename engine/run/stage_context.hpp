#pragma once

#include <chrono>

#include "kept/keeper.hpp"
#include "prepare/planned_job.hpp"
#include "run/named_outputs.hpp"
#include "sheaf/run.hpp"

namespace sheaf {

/// Seconds since it was made.
class Clock {
 public:
  double now() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// What the phases of one stage share.
struct StageContext {
  const PlannedJob& planned;
  const Budget& budget;
  Budget::Shares shares;
  const Clock& clock;
  shuffle::Store& store;
  NamedOutputs& named;
  kept::Keeper* keeper = nullptr;
  /// Each phase adds its counters, spans and losses as it ends.
  Result& result;
  /// For Task::make_work_directory. It may be unset.
  std::function<std::string(const std::string&)> make_work_directory{};
};

}  // namespace sheaf
