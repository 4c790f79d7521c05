#include <fmt/format.h>

#include <algorithm>

#include "cli/command.hpp"
#include "cli/option_flags.hpp"
#include "cli/report.hpp"
#include "cli/signals.hpp"
#include "sheaf/program.hpp"

namespace sheaf::cli {
namespace {

void print_times(const Comparison& comparison, Printer& out) {
  constexpr const char* row =
      "{:<14} {:>7} {:>8} {:>6} {:>7} {:>7} {:>7} {:>7} {:>7} {:>5} {:>10} {:>10}  {}";
  out.print_line(fmt::format(row, "strategy", "tasks", "seconds", "spread", "plan", "map", "cut",
                             "reduce", "slowest", "cores", "spilled", "peak", "result"));
  const auto fixed = [](double seconds) { return fmt::format("{:.3f}", seconds); };
  for (const Trial& trial : comparison.trials) {
    if (!trial.failure.empty()) {
      out.print_line(printable(fmt::format("{:<14} not run: {}", trial.name(), trial.failure)));
      continue;
    }
    const Profile& profile = trial.profile;
    out.print_line(fmt::format(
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
        std::array{"equal", "DIFFERS", "untested"}.at(static_cast<std::size_t>(trial.verdict))));
  }
}

void print_estimates(const Comparison& comparison, Printer& out) {
  out.print_line(fmt::format("\nEstimated seconds on more cores, not measured:\n{:<14} {:>7}",
                             "cores", fmt::join(estimated_cores, " ")));
  for (const Trial& trial : comparison.trials) {
    if (!trial.failure.empty()) continue;
    out.print(fmt::format("{:<14}", trial.name()));
    for (const std::size_t cores : estimated_cores)
      out.print(fmt::format(" {:>7.3f}", trial.profile.estimate(cores)));
    out.end_line();
  }
}

void print_advice(const Comparison& comparison, const Options& options, Printer& out) {
  out.end_line();
  if (comparison.trials.front().profile.was_helped()) {
    out.print_line(
        "The mapper is stateless, so idle workers helped with large tasks; --no-helping turns that "
        "off.");
  } else {
    out.print_line(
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
    out.print_line(
        "An untested strategy makes the same tasks as directory from this input, so it may still "
        "change the result of another.");
  }
  if (any_is(Trial::Verdict::differs)) {
    out.print_line(
        "Some strategies change this job's result, and must not be used for it; `check` shows "
        "why.");
  }
  std::string flags = comparison.trials[comparison.recommended].name();
  if (const std::size_t space = flags.find(' '); space != std::string::npos)
    flags.insert(space, " --split-size");
  if (options.depth) flags += fmt::format(" --depth {}", *options.depth);
  out.print_line(fmt::format("Use --split {}: {}.", flags, comparison.reason));
}

class BenchCommand final : public JobCommand {
 public:
  using JobCommand::JobCommand;

  void declare(Flags& flags) override {
    flags.heading("Bench");
    flags.add("--repeats", "N", how_.repeats,
              "Timed runs of each strategy, after one to warm up. Default: 3");
    flags.add({"--try", "STRATEGY,...", "Compare only these with directory. Default: all",
               [this](const std::string& list) {
                 std::ranges::copy(items_of(list), std::back_inserter(how_.strategies));
               },
               true});
    flags.add(
        {"--try-size", "SIZE,...", "The split sizes to try. Default: four around the usual one",
         [this](const std::string& list) {
           std::ranges::transform(items_of(list), std::back_inserter(how_.split_sizes), parse_size);
         },
         true});
    flags.add_switch("--cold", how_.cold, "Drop the input from the page cache before each run");
    flags.add_switch("--json", json_, "Print the report's data, for scripts");
    JobCommand::declare(flags);
  }

  int run(const std::vector<std::string>& operands) override {
    take_inputs(operands);
    if (options.split != "directory") how_.strategies.push_back(options.split);
    options.cancel = &defer_interrupts();
    how_.on_step = [this](const std::string& step) { console.show_status(step); };
    const Comparison comparison = compare_strategies(job, options, registry, how_);
    console.clear_progress();

    const Trial& best = comparison.trials[comparison.recommended];
    const std::string json = json_ || !report.empty()
                                 ? report_json(job.name, best.name(), best.profile, &comparison)
                                 : "";
    if (!report.empty()) write_report(report, json, *options.files);
    Printer out(*options.files);
    if (json_) {
      out.print(json);
    } else {
      print_times(comparison, out);
      print_estimates(comparison, out);
      print_advice(comparison, options, out);
    }
    out.flush();
    return 0;
  }

 private:
  CompareOptions how_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> bench_command(Context& context) {
  return std::make_unique<BenchCommand>(context);
}

}  // namespace sheaf::cli
