#pragma once

#include <vector>

#include "sheaf/formats.hpp"
#include "sheaf/job.hpp"

namespace sheaf {

/// The whole command line, for these jobs and the registry's formats. Returns the exit status:
/// 0 done, 1 failed, 2 wrong usage, 130 interrupted. It handles SIGINT, SIGTERM and SIGPIPE.
int main(int argc, const char* const* argv, std::vector<Job> jobs,
         const Registry& registry = standard_registry());

/// wordcount, sort, grep, convert, group and stream.
std::vector<Job> standard_jobs();

}  // namespace sheaf
