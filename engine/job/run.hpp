#pragma once

#include "run/map_runner.hpp"

namespace sheaf {

/// What stands in for the usual ways of a job's first step. Either may be unset.
struct FirstStep {
  MakeInput make_input{};
  MapWrapper* wrapper = nullptr;
};

Result run_job(const Job& job, const Options& options, const Registry& registry,
               const FirstStep& first);

/// Only the first step's map phase, whose output is for the wrapper to keep.
void run_map_phase(const Job& job, const Options& options, const Registry& registry,
                   const FirstStep& first);

}  // namespace sheaf
