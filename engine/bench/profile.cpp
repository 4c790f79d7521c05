#include <algorithm>
#include <queue>
#include <set>

#include "sheaf/bench.hpp"

namespace sheaf {
namespace {

/// When the last of these ends, if each in turn goes to the core that is free first.
double schedule(const std::vector<double>& seconds, std::size_t cores) {
  std::priority_queue<double, std::vector<double>, std::greater<>> free_at{
      std::greater<>(), std::vector<double>(cores)};
  double end = 0;
  for (const double duration : seconds) {
    const double done = free_at.top() + duration;
    free_at.pop();
    free_at.push(done);
    end = std::max(end, done);
  }
  return end;
}

double map_estimate(std::vector<Profile::Task> tasks, bool shares_tasks, std::size_t cores) {
  std::ranges::stable_sort(tasks, std::greater(), &Profile::Task::bytes);
  std::vector<double> durations;
  double work = 0;
  double longest_uncut = 0;
  for (const Profile::Task& task : tasks) {
    durations.push_back(task.seconds);
    work += task.seconds;
    longest_uncut =
        std::max(longest_uncut, task.seconds * static_cast<double>(task.largest_uncut) /
                                    static_cast<double>(std::max<std::uint64_t>(task.bytes, 1)));
  }
  return shares_tasks ? std::max(work / static_cast<double>(cores), longest_uncut)
                      : schedule(durations, cores);
}

}  // namespace

void Profile::note_plan(const Plan& plan, std::span<const Plan::Uncut> uncut_files) {
  constexpr std::uint64_t least_piece = 256 * kib;
  std::set<std::pair<std::uint32_t, std::uint32_t>> uncut;
  for (const Plan::Uncut& file : uncut_files) uncut.emplace(file.file.directory, file.file.file);
  for (const PlannedTask& planned : plan.tasks) {
    Task task{planned.directory.empty() ? plan.path_of(planned.slices.front()) : planned.directory,
              planned.slices.size(), planned.bytes()};
    for (const Slice& slice : planned.slices) {
      const bool is_whole = uncut.contains({slice.directory, slice.file});
      task.largest_uncut = std::max(task.largest_uncut,
                                    is_whole ? slice.length : std::min(slice.length, least_piece));
    }
    tasks.push_back(std::move(task));
  }
}

void Profile::note_result(const Result& result) {
  spans = result.spans;
  seconds = result.seconds;
  counters.assign(result.counters.begin(), result.counters.end());
  threads = result.threads;
  shares_tasks = result.shares_tasks;
  std::set<std::pair<std::uint32_t, std::uint32_t>> takers;
  for (const Span& span : spans) {
    if (span.work != Span::Work::map && span.work != Span::Work::reuse) continue;
    Task& task = tasks[span.item];
    task.seconds += span.end - span.start;
    task.cached = (task.cached || task.workers == 0) && span.work == Span::Work::reuse;
    if (takers.emplace(span.item, span.worker).second) ++task.workers;
  }
}

std::int64_t Profile::counter(std::string_view name) const {
  const auto found =
      std::ranges::find(counters, name, [](const auto& entry) { return entry.first; });
  return found == counters.end() ? 0 : found->second;
}

double Profile::slowest_task() const {
  return tasks.empty() ? 0 : std::ranges::max(tasks, {}, &Task::seconds).seconds;
}

bool Profile::was_helped() const {
  return std::ranges::any_of(tasks, [](const Task& task) { return task.workers > 1; });
}

double Profile::estimate(std::size_t cores) const {
  double flush = 0;  // Each worker has its own to do, however many they are.
  std::vector<double> reduces;
  for (const Span& span : spans) {
    if (span.work == Span::Work::flush) flush = std::max(flush, span.end - span.start);
    if (span.work == Span::Work::reduce) reduces.push_back(span.end - span.start);
  }
  const auto model = [&](std::size_t count) {
    return map_estimate(tasks, shares_tasks, count) + flush + schedule(reduces, count);
  };
  const double shared =
      (seconds.plan + seconds.cut) * static_cast<double>(threads) / static_cast<double>(cores);
  // What the model does not explain of the measured run, such as a chain's later jobs, stays as it
  // is.
  const double unexplained = std::max(0.0, seconds.map + seconds.reduce - model(threads));
  return shared + model(cores) + unexplained + seconds.commit;
}

}  // namespace sheaf
