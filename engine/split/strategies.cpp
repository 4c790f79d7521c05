#include "split/strategies.hpp"

#include <algorithm>
#include <bit>

#include "sheaf/registry.hpp"

namespace sheaf {
namespace {

/// Calls `visit` with a slice for each whole file, in path order.
template <class Visit>
void for_each_file(const Listing& listing, Visit visit) {
  for (std::uint32_t directory = 0; directory < listing.directories.size(); ++directory) {
    const std::vector<ListedFile>& files = listing.directories[directory].files;
    for (std::uint32_t file = 0; file < files.size(); ++file) {
      visit(Slice{directory, file, 0, files[file].size});
    }
  }
}

/// The same, with each file that can be cut in ranges. As in Hadoop, a tail of up to a tenth of
/// the split size stays with the range before it.
template <class Visit>
void for_each_range(const SplitRequest& request, Visit visit) {
  const auto too_long = [&](const Slice& slice) { return 10 * slice.length > 11 * request.size; };
  for_each_file(request.listing, [&](Slice rest) {
    if (too_long(rest) && request.can_cut(rest)) {
      for (; too_long(rest); rest.offset += request.size, rest.length -= request.size) {
        visit(Slice{rest.directory, rest.file, rest.offset, request.size});
      }
    }
    visit(rest);
  });
}

std::vector<PlannedTask> by_directory(const SplitRequest& request) {
  std::vector<PlannedTask> tasks;
  for_each_file(request.listing, [&](const Slice& slice) {
    const ListedDirectory& directory = request.listing.directories[slice.directory];
    if (slice.file == 0 && (tasks.empty() || tasks.back().directory != directory.unit)) {
      tasks.push_back({{}, directory.unit});
      tasks.back().slices.reserve(directory.files.size());
    }
    tasks.back().slices.push_back(slice);
  });
  return tasks;
}

PlannedTask task_of(const Listing& listing, const Slice& slice) {
  return {{slice}, listing.directories[slice.directory].unit};
}

std::vector<PlannedTask> by_file(const SplitRequest& request) {
  std::vector<PlannedTask> tasks;
  for_each_file(request.listing,
                [&](const Slice& slice) { tasks.push_back(task_of(request.listing, slice)); });
  return tasks;
}

std::vector<PlannedTask> by_size(const SplitRequest& request) {
  std::vector<PlannedTask> tasks;
  for_each_range(request,
                 [&](const Slice& slice) { tasks.push_back(task_of(request.listing, slice)); });
  return tasks;
}

/// Joins neighbouring tasks for as long as they stay within a size.
class Gatherer {
 public:
  explicit Gatherer(std::uint64_t size) : size_(size) {}

  void add(PlannedTask task) {
    const std::uint64_t bytes = task.bytes();
    if (tasks_.empty() || gathered_ + bytes > size_) {
      tasks_.push_back(std::move(task));
      gathered_ = bytes;
      return;
    }
    PlannedTask& last = tasks_.back();
    last.slices.insert(last.slices.end(), task.slices.begin(), task.slices.end());
    if (last.directory != task.directory) last.directory.clear();
    gathered_ += bytes;
  }
  std::vector<PlannedTask> tasks() && { return std::move(tasks_); }

 private:
  std::uint64_t size_;
  std::uint64_t gathered_ = 0;
  std::vector<PlannedTask> tasks_;
};

std::vector<PlannedTask> combine(const SplitRequest& request) {
  Gatherer gatherer(request.size);
  for_each_range(request,
                 [&](const Slice& slice) { gatherer.add(task_of(request.listing, slice)); });
  return std::move(gatherer).tasks();
}

std::vector<PlannedTask> pack(const SplitRequest& request) {
  Gatherer gatherer(request.size);
  for (PlannedTask& task : by_directory(request)) {
    task.mapper_per_directory = true;
    gatherer.add(std::move(task));
  }
  return std::move(gatherer).tasks();
}

}  // namespace

Registry::Registry() {
  strategies.add("directory", by_directory);
  strategies.add("file", by_file);
  strategies.add("size", by_size);
  strategies.add("combine", combine);
  strategies.add("pack", pack);
}

std::uint64_t default_split_size(std::uint64_t input_bytes) {
  constexpr std::uint64_t enough_tasks = 256;
  return std::clamp<std::uint64_t>(std::bit_ceil(input_bytes / enough_tasks), mib, 128 * mib);
}

bool may_break_directories(const Options& options) {
  return options.split == "file" || options.split == "size" || options.split == "combine";
}

std::uint64_t PlannedTask::bytes() const {
  std::uint64_t total = 0;
  for (const Slice& slice : slices) total += slice.length;
  return total;
}

}  // namespace sheaf
