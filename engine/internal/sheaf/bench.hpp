#pragma once

// Times a job under each split strategy, for `sheaf bench`.

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <tuple>
#include <vector>

#include "sheaf/run.hpp"

namespace sheaf {

/// What a report shows of one run.
struct Profile {
  struct Task {
    std::string input;  // Its directory, or else its first file.
    std::uint64_t files = 0;
    std::uint64_t bytes = 0;
    std::uint64_t largest_uncut = 0;  // The most bytes that only one worker can read.
    double seconds = 0;               // Of all the workers that took part.
    std::uint32_t workers = 0;
    bool cached = false;
    static constexpr auto fields =
        std::tuple{&Task::input,   &Task::files,   &Task::bytes, &Task::largest_uncut,
                   &Task::seconds, &Task::workers, &Task::cached};
  };

  std::vector<Task> tasks;
  std::vector<Span> spans;
  Phases seconds;
  std::vector<std::pair<std::string, std::int64_t>> counters;
  std::uint64_t threads = 1;
  bool shares_tasks = false;
  static constexpr auto fields =
      std::tuple{&Profile::tasks,    &Profile::spans,   &Profile::seconds,
                 &Profile::counters, &Profile::threads, &Profile::shares_tasks};

  /// The first from Options::on_plan, and the second once the run is over.
  void note_plan(const Plan& plan, std::span<const Plan::Uncut> uncut_files = {});
  void note_result(const Result& result);

  std::int64_t counter(std::string_view name) const;
  double slowest_task() const;
  /// Whether several workers took part in any one task.
  bool was_helped() const;
  /// An estimate of the wall time on so many cores, from the times of the tasks.
  double estimate(std::size_t cores) const;
};

inline constexpr std::array<std::size_t, 8> estimated_cores{2, 4, 8, 16, 32, 64, 128, 256};

struct Trial {
  /// How its pairs compare with those of the baseline.
  enum class Verdict : std::uint8_t {
    equal,
    differs,
    untested,  // It may cut or mix units, but on this input it did neither; or nothing was written.
  };

  std::string strategy;
  std::uint64_t split_size = 0;  // 0 for a strategy that takes none.
  std::string failure{};         // Why it was refused or failed; the rest is then empty.
  Verdict verdict = Verdict::equal;
  std::vector<double> seconds{};  // Of each repeat, in rising order.
  Profile profile{};              // This and the rest are of the median repeat.
  double cpu_seconds = 0;
  std::uint64_t peak_bytes = 0;

  double median() const { return seconds[(seconds.size() - 1) / 2]; }
  std::string name() const;
};

struct Comparison {
  std::vector<Trial> trials;  // The baseline is first.
  std::size_t recommended = 0;
  std::string reason;
};

struct CompareOptions {
  std::size_t repeats = 3;
  bool cold = false;                    // Drops the input from the page cache before each run.
  std::vector<std::string> strategies;  // Empty: all in the registry.
  /// Empty: the default size, a quarter of it and 4 and 16 times it.
  std::vector<std::uint64_t> split_sizes;
  std::string baseline = "directory";  // Its result is the right one. It is among those tried.
  std::vector<std::string> without_size{"file"};  // The strategies that take none.
  std::function<void(const std::string&)> on_step;
};

/// Runs each trial once to warm up and compare results, then in turns for the times. Each run is a
/// process of its own, and its output is removed. No other thread may be running a job meanwhile.
Comparison compare_strategies(const Job& job, const Options& options, const Registry& registry,
                              const CompareOptions& how = {});

}  // namespace sheaf
