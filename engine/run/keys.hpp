#pragma once

// How a job's keys are grouped and shared out. The job must outlive what these return.

#include "sheaf/detail/program.hpp"

namespace sheaf {

detail::GroupSize group_size_of(const detail::PreparedJob& job);

/// The job's own partitioner, checked, or Hadoop's hash of the group.
Partitioner partitioner_of(const detail::PreparedJob& job);

/// Runs a reducer or combiner, and has an exception of its own say which key it met.
void reduce_groups(const detail::PreparedJob& job, const detail::PreparedJob::Reduce& reduce,
                   detail::TaskState& task, detail::Groups& groups, detail::Collector& output);

}  // namespace sheaf
