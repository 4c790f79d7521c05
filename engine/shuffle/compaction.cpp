#include "shuffle/compaction.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "shuffle/merger.hpp"

namespace sheaf::shuffle {
namespace {

Run merge(std::span<const Run> runs, Store& store, const Compaction& how) {
  std::vector<RunSlice> slices;
  std::uint64_t size = 0;

  for (const Run& run : runs) {
    slices.push_back({&run, {}, run.end()});
    size += run.end().offset;
  }
  Merger merger(how.format, how.memory);
  merger.open(slices);
  Buffer scratch;
  RunWriter writer(store.allocate_disk(size), weight_of(runs), scratch);
  for (auto records = merger.next(); !records.empty(); records = merger.next()) {
    how.stop_if_cancelled();
    writer.append(records);
  }
  for (const Run& run : runs) {
    if (run.extent.in_memory()) continue;
    run.extent.file->advise(File::Hint::no_longer_needed, run.extent.address, run.end().offset);
  }
  return std::move(writer).finish();
}

}  // namespace

std::uint64_t compact(std::vector<Run>& runs, Store& store, const Compaction& how) {
  std::uint64_t written = 0;
  while (runs.size() > how.fan_in) {
    // Merge no more than is needed, the smallest runs first, in groups that keep all threads busy.
    const std::size_t excess = runs.size() - how.fan_in;
    const std::size_t width = std::min(
        how.fan_in,
        std::max(runs.size() / how.fan_in, std::min<std::size_t>(excess / how.workers, 16)) + 1);
    const std::size_t groups = std::min((excess + width - 2) / (width - 1), runs.size() / width);
    std::ranges::sort(runs, {}, [](const Run& run) { return run.end().offset; });

    std::vector<Run> merged(groups);
    std::atomic<std::size_t> next = 0;
    tbb::parallel_for(
        std::size_t{0}, how.workers,
        [&](std::size_t /*worker*/) {
          for (std::size_t group = 0; (group = next++) < groups;) {
            merged[group] = merge(std::span(runs).subspan(group * width, width), store, how);
            if (merged[group].largest_record > how.memory / how.fan_in)
              Buffer::release_free_memory();
          }
        },
        tbb::simple_partitioner());
    runs.erase(runs.begin(), runs.begin() + static_cast<std::ptrdiff_t>(groups * width));
    for (Run& run : merged) {
      written += run.end().index;
      runs.push_back(std::move(run));
    }
  }
  return written;
}

}  // namespace sheaf::shuffle
