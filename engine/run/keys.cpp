#include "run/keys.hpp"

#include <fmt/format.h>

#include "run/workers.hpp"
#include "sheaf/error.hpp"

namespace sheaf {

detail::GroupSize group_size_of(const detail::PreparedJob& job) {
  if (job.group_by == 0) return nullptr;
  if (job.map_key.kind != Kind::tuple || job.group_by > job.map_key.parts.size()) {
    throw UsageError(
        fmt::format("group_by = {} needs a key with at least as many fields", job.group_by));
  }
  return [&job](std::string_view key) { return tuple_prefix_size(job.map_key, job.group_by, key); };
}

Partitioner partitioner_of(const detail::PreparedJob& job) {
  if (job.partitioner) {
    return [&job](std::string_view key, std::uint32_t parts) {
      const std::uint32_t part = job.partitioner(key, parts);
      if (part >= parts) throw Error(fmt::format("partition() chose part {} of {}", part, parts));
      return part;
    };
  }
  if (job.group_by == 0) {
    return [kind = job.map_key.kind](std::string_view key, std::uint32_t parts) {
      return hadoop_partition(hadoop_hash(kind, key), parts);
    };
  }
  // A group of one field goes where that field would go as a key, so a MapFile can find it.
  const Kind kind = job.group_by == 1 ? job.map_key.parts.front().kind : Kind::tuple;
  return [&job, kind](std::string_view key, std::uint32_t parts) {
    if (is_string(kind)) {
      return hadoop_partition(hadoop_hash(kind, Decoder(key).take_string()), parts);
    }
    const std::size_t size = tuple_prefix_size(job.map_key, job.group_by, key);
    return hadoop_partition(hadoop_hash(kind, key.substr(0, size)), parts);
  };
}

void reduce_groups(const detail::PreparedJob& job, const detail::PreparedJob::Reduce& reduce,
                   detail::TaskState& task, detail::Groups& groups, detail::Collector& output) {
  try {
    reduce(task, groups, output);
  } catch (const std::exception& error) {
    if (!is_from_job(error)) throw;
    const bool has_key = groups.is_in_group() && job.map_key.kind != Kind::null;
    const std::string place = has_key ? "key " + show(job.map_key, groups.key()).substr(0, 200)
                                      : fmt::format("part {}", task.index);
    std::throw_with_nested(JobError(fmt::format("{}: {}", place, error.what())));
  }
}

}  // namespace sheaf
