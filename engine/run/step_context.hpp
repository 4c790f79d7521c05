#pragma once

#include <chrono>

#include "prepare/planned_job.hpp"
#include "run/named_outputs.hpp"
#include "sheaf/run.hpp"

namespace sheaf {

class MapWrapper;

/// Seconds since it was made.
class Clock {
 public:
  double now() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// What the phases of one step share.
struct StepContext {
  const PlannedJob& planned;
  const Allocation& allocation;
  const Clock& clock;
  shuffle::Store& store;
  NamedOutputs& named;
  MapWrapper& wrapper;
  /// Each phase adds its counters, spans and losses as it ends.
  Result& result;
  /// For Task::make_work_directory. It may be unset.
  std::function<std::string(const std::string&)> make_work_directory{};

  void count(std::string_view name, std::uint64_t amount) const {
    result.counters.add(name, static_cast<std::int64_t>(amount));
  }
};

}  // namespace sheaf
