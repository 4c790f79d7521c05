#include "io/machine.hpp"

#include <fmt/format.h>
#include <tbb/info.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "io/paths.hpp"

namespace sheaf {
namespace {

/// The directories of this process's cgroup and of those above it, under either version. Each of
/// them may set a limit. In a container only the topmost may be visible.
std::vector<std::string> cgroup_directories(std::string_view controller) {
  std::vector<std::string> directories;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    const bool is_unified = controllers.empty();
    if (!is_unified &&
        fmt::format(",{},", controllers).find(fmt::format(",{},", controller)) == std::string::npos)
      continue;
    for (std::string_view group = path;; group = parent_of(group)) {
      directories.push_back(
          fmt::format("/sys/fs/cgroup/{}{}/", is_unified ? "" : controller, group));
      if (group.size() <= 1) break;
    }
  }
  return directories;
}

std::size_t allowed_memory() {
  auto limit = static_cast<std::size_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
  for (const std::string& directory : cgroup_directories("memory")) {
    for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
      if (std::size_t bytes = 0; std::ifstream(directory + name) >> bytes)
        limit = std::min(limit, bytes);
    }
  }
  return limit;
}

std::size_t allowed_cores() {
  std::int64_t cores = tbb::info::default_concurrency();
  for (const std::string& directory : cgroup_directories("cpu")) {
    // No quota is "max" in version 2, and -1 in version 1.
    std::int64_t quota = 0;
    std::int64_t period = 0;
    if (!(std::ifstream(directory + "cpu.max") >> quota >> period) &&
        std::ifstream(directory + "cpu.cfs_quota_us") >> quota && quota > 0) {
      std::ifstream(directory + "cpu.cfs_period_us") >> period;
    }
    if (quota > 0 && period > 0) cores = std::min(cores, (quota + period - 1) / period);
  }
  return static_cast<std::size_t>(cores);
}

}  // namespace

std::size_t memory_budget(const Options& options) {
  if (options.memory > 0) return options.memory;
  static const std::size_t allowed = allowed_memory();
  return allowed / 2;
}

std::size_t usable_cores() {
  static const std::size_t cores = allowed_cores();
  return cores;
}

}  // namespace sheaf
