#include "cli/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/option_flags.hpp"
#include "cli/phrases.hpp"
#include "cli/report.hpp"

namespace sheaf::cli {
namespace {

void add_line(std::string& out, std::string_view line) { out.append(line) += '\n'; }

void add_times(const Comparison& comparison, std::string& out) {
  constexpr const char* row =
      "{:<14} {:>7} {:>8} {:>6} {:>7} {:>7} {:>7} {:>7} {:>7} {:>5} {:>10} {:>10}  {}";
  add_line(out, fmt::format(row, "strategy", "tasks", "seconds", "spread", "plan", "map", "cut",
                            "reduce", "slowest", "cores", "spilled", "peak", "result"));
  const auto fixed = [](double seconds) { return fmt::format("{:.3f}", seconds); };
  for (const Trial& trial : comparison.trials) {
    if (!trial.failure.empty()) {
      add_line(out, printable(fmt::format("{:<14} not run: {}", trial.name(), trial.failure)));
      continue;
    }
    const Profile& profile = trial.profile;
    add_line(
        out,
        fmt::format(
            row, trial.name(), profile.tasks.size(), fixed(trial.median()),
            trial.seconds.size() == 1
                ? "-"
                : fmt::format("±{:.0f}%",
                              50 * (trial.seconds.back() - trial.seconds.front()) / trial.median()),
            fixed(profile.seconds.plan), fixed(profile.seconds.map), fixed(profile.seconds.cut),
            fixed(profile.seconds.reduce), fixed(profile.slowest_task()),
            fmt::format("{:.1f}", trial.cpu_seconds / trial.median()),
            human_size(static_cast<std::uint64_t>(profile.counter(counter::spilled_bytes))),
            human_size(trial.peak_bytes),
            std::array{"equal", "DIFFERS", "untested"}.at(
                static_cast<std::size_t>(trial.verdict))));
  }
}

void add_estimates(const Comparison& comparison, std::string& out) {
  add_line(out, fmt::format("\nEstimated seconds on more cores, not measured:\n{:<14} {:>7}",
                            "cores", fmt::join(estimated_cores, " ")));
  for (const Trial& trial : comparison.trials) {
    if (!trial.failure.empty()) continue;
    out.append(fmt::format("{:<14}", trial.name()));
    for (const std::size_t cores : estimated_cores)
      out.append(fmt::format(" {:>7.3f}", trial.profile.estimate(cores)));
    out += '\n';
  }
}

void add_advice(const Comparison& comparison, const Options& options, std::string& out) {
  out += '\n';
  if (comparison.trials.front().profile.was_helped()) {
    add_line(
        out,
        "The mapper is stateless, so idle workers helped with large tasks; --no-helping turns that "
        "off.");
  } else if (!options.make_input) {
    add_line(
        out,
        options.helping
            ? "No idle worker took a share of another's task; that needs a stateless C++ mapper."
            : "Idle workers did not help (--no-helping).");
  }
  const auto any_is = [&](Trial::Verdict verdict) {
    return std::ranges::any_of(comparison.trials, [&](const Trial& trial) {
      return trial.failure.empty() && trial.verdict == verdict;
    });
  };
  if (any_is(Trial::Verdict::untested)) {
    add_line(
        out,
        "An untested strategy makes the same tasks as directory from this input, so it may still "
        "change the result of another. All are untested if the job wrote no pair to compare.");
  }
  if (any_is(Trial::Verdict::differs)) {
    add_line(out,
             "Some strategies change this job's result, and must not be used for it; `check` shows "
             "why.");
  }
  std::string flags = comparison.trials[comparison.recommended].name();
  if (const std::size_t space = flags.find(' '); space != std::string::npos)
    flags.insert(space, " --split-size");
  if (options.depth) flags += fmt::format(" --depth {}", *options.depth);
  add_line(out, fmt::format("Use --split {}: {}.", flags, comparison.reason));
}

}  // namespace

void add_bench_flags(Flags& flags, CompareOptions& how) {
  flags.heading("Bench");
  flags.add("--repeats", "N", how.repeats,
            "Timed runs of each strategy, after one to warm up. Default: 3");
  flags.add({"--try", "STRATEGY,...", "Compare only these with directory. Default: all",
             [&how](const std::string& list) {
               std::ranges::copy(items_of(list), std::back_inserter(how.strategies));
             },
             true});
  flags.add({"--try-size", "SIZE,...", "The split sizes to try. Default: four around the usual one",
             [&how](const std::string& list) {
               std::ranges::transform(items_of(list), std::back_inserter(how.split_sizes),
                                      parse_size);
             },
             true});
  flags.add_switch("--cold", how.cold, "Drop the input from the page cache before each run");
}

Comparison compare_and_show(const Job& job, const Options& options, const Registry& registry,
                            CompareOptions how, Console& console) {
  how.on_step = [&console](const std::string& step) { console.show_status(step); };
  Comparison comparison = compare_strategies(job, options, registry, how);
  console.clear_progress();
  return comparison;
}

std::string comparison_json(const std::string& job, const Comparison& comparison) {
  const Trial& best = comparison.trials[comparison.recommended];
  return report_json(job, best.name(), best.profile, &comparison);
}

std::string comparison_text(const Comparison& comparison, const Options& options) {
  std::string out;
  add_times(comparison, out);
  add_estimates(comparison, out);
  add_advice(comparison, options, out);
  return out;
}

}  // namespace sheaf::cli
