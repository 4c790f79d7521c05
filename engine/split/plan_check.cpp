#include "split/plan_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_set>

#include "sheaf/error.hpp"

namespace sheaf {
namespace {

[[noreturn]] void refuse(const std::string& fault) { throw Error("the plan is refused: " + fault); }

void check_listing(const Listing& listing) {
  std::unordered_set<std::string_view> seen(listing.directories.size());
  for (const ListedDirectory& directory : listing.directories) {
    if (!seen.insert(directory.path).second) refuse(directory.path + " is listed twice");
    const auto wrong =
        std::ranges::adjacent_find(directory.files, std::greater_equal(), &ListedFile::name);
    if (wrong != directory.files.end()) {
      refuse(join_path(directory.path, wrong->name) + " is listed twice or out of order");
    }
  }
}

void check_ranges(const Plan& plan, std::vector<Slice>& ranges) {
  std::ranges::sort(ranges, {}, &Slice::offset);
  const std::string path = plan.path_of(ranges.front());
  std::uint64_t covered = 0;
  for (const Slice& range : ranges) {
    if (range.length == 0) refuse(fmt::format("a task holds an empty range of {}", path));
    if (range.offset < covered)
      refuse(fmt::format("byte {} of {} is in two tasks", range.offset, path));
    if (range.offset > covered) break;
    covered += range.length;
  }
  const std::uint64_t size = plan.file_of(ranges.front()).size;
  if (covered < size) refuse(fmt::format("byte {} of {} is in no task", covered, path));
  if (ranges.back().offset + ranges.back().length > size)
    refuse("a range passes the end of " + path);
}

}  // namespace

void check_coverage(const Plan& plan, const std::function<bool(const Slice&)>& can_cut) {
  check_listing(plan.listing);
  const std::vector<ListedDirectory>& directories = plan.listing.directories;
  std::vector<std::vector<bool>> taken;
  taken.reserve(directories.size());
  for (const ListedDirectory& directory : directories) taken.emplace_back(directory.files.size());
  const auto take = [&](const Slice& slice) {
    if (taken[slice.directory][slice.file]) refuse(plan.path_of(slice) + " is in two tasks");
    taken[slice.directory][slice.file] = true;
  };

  std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<Slice>> cut;
  for (const PlannedTask& task : plan.tasks) {
    if (task.slices.empty()) refuse("a task is empty");
    for (const Slice& slice : task.slices) {
      if (slice.directory >= taken.size() || slice.file >= taken[slice.directory].size()) {
        refuse("a task holds a file that is not listed");
      }
      if (slice.offset == 0 && slice.length == plan.file_of(slice).size) {
        take(slice);
      } else {
        cut[{slice.directory, slice.file}].push_back(slice);
      }
    }
  }
  for (auto& [file, ranges] : cut) {
    take(ranges.front());
    check_ranges(plan, ranges);
    if (!can_cut(ranges.front())) refuse(plan.path_of(ranges.front()) + " cannot be cut");
  }
  for (std::uint32_t directory = 0; directory < taken.size(); ++directory) {
    const auto missing = std::find(taken[directory].begin(), taken[directory].end(), false);
    if (missing == taken[directory].end()) continue;
    const auto file = static_cast<std::uint32_t>(missing - taken[directory].begin());
    refuse(plan.path_of({directory, file}) + " is in no task");
  }
}

void check_whole_units(const Plan& plan) {
  const std::vector<ListedDirectory>& directories = plan.listing.directories;
  const auto is_in = [&](std::uint32_t directory, const std::string& unit) {
    return directory < directories.size() && directories[directory].unit == unit;
  };

  for (const PlannedTask& task : plan.tasks) {
    for (auto slice = task.slices.begin(); slice != task.slices.end();) {
      const std::string& unit = plan.unit_of(*slice);
      if (slice != task.slices.begin() && !task.mapper_per_directory)
        refuse("one mapper would see " + unit + " and another directory");

      bool is_whole = !is_in(slice->directory - 1, unit);
      for (std::uint32_t directory = slice->directory; is_whole && is_in(directory, unit);
           ++directory) {
        const std::vector<ListedFile>& files = directories[directory].files;
        for (std::uint32_t file = 0; is_whole && file < files.size(); ++file) {
          is_whole = slice != task.slices.end() && slice->directory == directory &&
                     slice->file == file && slice->length == files[file].size;
          if (is_whole) ++slice;
        }
      }
      if (!is_whole) refuse(unit + " would not reach one mapper whole and in order");
    }
  }
}

}  // namespace sheaf
