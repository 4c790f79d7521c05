#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "sheaf/counters.hpp"
#include "sheaf/options.hpp"
#include "sheaf/pair_set.hpp"
#include "sheaf/plan.hpp"
#include "sheaf/registry.hpp"

namespace sheaf {

struct Job;

/// Wall-clock seconds.
struct Phases {
  double plan = 0;
  double map = 0;
  double cut = 0;  // Cutting the sorted runs into ranges, with any extra merge passes.
  double reduce = 0;
  double commit = 0;

  static constexpr auto fields =
      std::tuple{&Phases::plan, &Phases::map, &Phases::cut, &Phases::reduce, &Phases::commit};

  double total() const { return plan + map + cut + reduce + commit; }
};

/// One worker's time on one thing, in seconds since the run began.
struct Span {
  enum class Work : std::uint8_t {
    map,     // `item` is the task. A stateless one may have several spans.
    reuse,   // `item` is a task that was read from the cache.
    flush,   // Sorting what the worker still holds after its last task.
    reduce,  // `item` is the first part.
  };

  Work work = Work::map;
  std::uint32_t worker = 0;
  std::uint32_t item = 0;
  double start = 0;
  double end = 0;
  static constexpr auto fields =
      std::tuple{&Span::work, &Span::worker, &Span::item, &Span::start, &Span::end};
};

struct Result {
  /// The output, where Options::output is empty.
  PairSet pairs;
  std::map<std::string, PairSet> named;

  Counters counters;
  /// What --skip-bad passed over, in input order: each place, its cause and what was lost.
  std::vector<std::string> losses;
  std::size_t threads = 0;
  bool shares_tasks = false;  // Whether idle workers could help with a task.
  Phases seconds;
  std::vector<Span> spans;  // Of the first job of a chain.
};

/// Runs a job to its end, or throws and leaves no output. It prints nothing, installs no signal
/// handler, and may run on several threads at once. sheaf/formats.hpp has a form with no registry.
Result run(const Job& job, const Options& options, const Registry& registry);

/// The checked plan that run() would follow.
Plan plan(const Job& job, const Options& options, const Registry& registry);

}  // namespace sheaf
