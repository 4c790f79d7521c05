#pragma once

#include "run/destination.hpp"
#include "run/stage_context.hpp"

namespace sheaf {

/// Where some of a stage's output goes.
struct Outlet {
  MakeWriter make_writer;
  Destination& destination;
};

struct StageRun {
  const PlannedJob& planned;
  const Budget& budget;
  std::size_t reserved_memory = 0;  // Held by the stages before and after.
  const Clock& clock;
  Outlet main;
  Outlet named;
  kept::Keeper* keeper = nullptr;
  bool stops_after_map = false;
};

/// Runs one planned stage, from its first map task to its last part. It commits nothing.
Result run_stage(const StageRun& stage);

/// What stands in for the usual ways of a job's first stage. Either may be unset.
struct FirstStage {
  MakeSupply make_supply{};
  kept::Keeper* keeper = nullptr;
};

Result run_job(const Job& job, const Options& options, const Registry& registry,
               const FirstStage& first);

/// Only the first stage's map phase, whose output is the keeper's.
void run_map_only(const Job& job, const Options& options, const Registry& registry,
                  const FirstStage& first);

}  // namespace sheaf
