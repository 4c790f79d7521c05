#include "io/machine.hpp"

#include <fmt/format.h>
#include <tbb/info.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "io/paths.hpp"
#include "sheaf/record.hpp"

namespace sheaf {
namespace {

struct Cgroup {
  std::string directory;
  bool is_unified = false;  // Version 2.
};

/// This process's cgroup and those above it, each of which may set a limit. In a container only the
/// topmost may be visible.
std::vector<Cgroup> cgroups_of(std::string_view controller) {
  static const std::string all = [] {
    std::string text;
    std::getline(std::ifstream("/proc/self/cgroup"), text, '\0');
    return text;
  }();

  std::vector<Cgroup> found;
  for (const std::string_view line : lines_of(all)) {
    const std::size_t first = line.find(':') + 1;
    const std::size_t second = line.find(':', first) + 1;
    const std::string controllers = fmt::format(",{},", line.substr(first, second - 1 - first));
    const bool is_unified = second == first + 1;
    if (!is_unified && controllers.find(fmt::format(",{},", controller)) == std::string::npos)
      continue;
    for (std::string_view group = line.substr(second);; group = parent_of(group)) {
      found.push_back(
          {fmt::format("/sys/fs/cgroup/{}{}/", is_unified ? "" : controller, group), is_unified});
      if (group.size() <= 1) break;
    }
  }
  return found;
}

std::size_t allowed_memory() {
  auto limit = static_cast<std::size_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
  for (const auto& [directory, is_unified] : cgroups_of("memory")) {
    std::ifstream file(directory + (is_unified ? "memory.max" : "memory.limit_in_bytes"));
    if (std::size_t bytes = 0; file >> bytes) limit = std::min(limit, bytes);
  }
  return limit;
}

std::size_t allowed_cores() {
  std::int64_t cores = tbb::info::default_concurrency();
  for (const auto& [directory, is_unified] : cgroups_of("cpu")) {
    // No quota is "max" in version 2, and -1 in version 1.
    std::int64_t quota = 0;
    std::int64_t period = 0;
    std::ifstream(directory + (is_unified ? "cpu.max" : "cpu.cfs_quota_us")) >> quota >> period;
    if (quota > 0 && !is_unified) std::ifstream(directory + "cpu.cfs_period_us") >> period;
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
