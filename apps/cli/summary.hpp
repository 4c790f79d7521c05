#pragma once

#include <string>

#include "cli/command.hpp"
#include "sheaf/run.hpp"

namespace sheaf::cli {

/// What the readers of tables passed over or filled in, in words, or "".
std::string table_remarks(const Counters& counters);

/// The job's own at the end of any run, and sheaf's under -v.
void log_counters(const Counters& counters, Console& console);

/// The files and the tasks, under -v.
void log_plan(const Plan& plan, Console& console);
/// The losses, the counters and the times.
void log_result(const Result& result, Console& console);

/// Runs a job as `run` does: with its log, its summary and, unless the path is empty, its report.
void run_and_tell(const Job& job, Options options, const Registry& registry, Console& console,
                  const std::string& report);

}  // namespace sheaf::cli
