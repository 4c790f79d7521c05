#include "prepare/budget.hpp"

#include <fmt/format.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include <algorithm>
#include <cstdlib>

#include "io/machine.hpp"
#include "io/paths.hpp"
#include "sheaf/bytes.hpp"
#include "sheaf/error.hpp"

namespace sheaf {
namespace {

constexpr std::size_t max_threads = 1024;
constexpr std::size_t least_per_thread = mib;

bool is_on_disk(const std::string& directory) {
  struct statfs found{};
  return ::statfs(directory.c_str(), &found) == 0 && found.f_type != TMPFS_MAGIC &&
         found.f_type != RAMFS_MAGIC;
}

std::size_t or_else(std::size_t chosen, std::size_t usual) { return chosen > 0 ? chosen : usual; }

}  // namespace

Budget::Budget(const Options& options) : threads(options.threads), memory(memory_budget(options)) {
  if (threads == 0) {
    threads = std::clamp<std::size_t>(memory / least_per_thread, 1, usable_cores());
  }
  if (threads > max_threads) throw UsageError(fmt::format("--threads is at most {}", max_threads));
  const std::size_t share = memory / threads;
  if (share < least_per_thread) {
    throw UsageError(fmt::format("--memory is {} bytes, and must be at least {}M for {} thread{}",
                                 memory, threads * least_per_thread / mib, threads,
                                 threads == 1 ? "" : "s"));
  }
  read_bytes = or_else(options.tuning.read_bytes, std::min(128 * kib, share / 32));
  table_bytes = or_else(options.tuning.table_bytes, share / 3);
  run_bytes = or_else(options.tuning.run_bytes, std::min(128 * mib, share / 12));
}

Budget::Shares Budget::share_out(const Needs& needs) const {
  const auto less = [](std::size_t from, std::size_t taken) {
    return from - std::min(from, taken);
  };
  // Buffers grow by doubling, so each may be twice its use for a moment.
  const std::size_t mapping = 3 * run_bytes + (needs.folds ? table_bytes : 0) + 8 * read_bytes;
  const std::size_t reducing = 7 * run_bytes;
  const std::size_t marks = memory / 16;
  const std::size_t left =
      less(memory, threads * std::max(mapping, reducing) + marks + needs.reserved);
  // What the program and its threads leave of the 32 MB beyond the budget.
  const std::size_t beyond = less(16 * mib, threads * 256 * kib);
  // The allocator may keep for the map's threads what they free, so the two phases do not share.
  const std::size_t room =
      (left + beyond) / (needs.map_bytes > 0 && needs.reduce_bytes > 0 ? 2 : 1);
  const auto workers = [&](std::size_t each) {
    return each == 0 ? threads : std::clamp<std::size_t>(room / each, 1, threads);
  };
  Shares shares{workers(needs.map_bytes), workers(needs.reduce_bytes)};
  const std::size_t working =
      shares.map_workers * needs.map_bytes + shares.reduce_workers * needs.reduce_bytes;
  shares.store_bytes = less(left, less(working, beyond));
  return shares;
}

std::string temporary_directory(const Options& options) {
  if (!options.temp.empty()) {
    if (options.files->status(options.temp).kind != FileStatus::Kind::directory) {
      throw UsageError("--temp " + options.temp + " is not a directory");
    }
    return options.temp;
  }
  if (options.writes_directory()) {
    std::string beside(parent_of(tidy_path(options.output)));
    if (is_on_disk(beside)) return beside;
  }
  const char* chosen = std::getenv("TMPDIR");  // NOLINT(*-mt-unsafe): sheaf never sets a variable
  return chosen != nullptr && is_on_disk(chosen) ? chosen : "/var/tmp";
}

}  // namespace sheaf
