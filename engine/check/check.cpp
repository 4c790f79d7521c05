#include "sheaf/check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "check/sample.hpp"
#include "check/variation.hpp"
#include "job/run.hpp"
#include "run/step.hpp"
#include "sheaf/record.hpp"

namespace sheaf {
namespace {

using Subset = SampledInput::Subset;
using Outcome = std::vector<std::string>;

/// How one trial runs.
struct Conditions : Options, Variation {
  bool reverses_tasks = false;
};

class ReversedTasks final : public MapWrapper {
  void schedule(std::vector<std::size_t>& order, std::span<const Piece> /*pieces*/) override {
    std::ranges::reverse(order);
  }
};

struct Change {
  Dependence cause;
  std::string text;
  /// Sizes follow the number of records, so that a change still bites as the input shrinks.
  std::function<void(Conditions&, std::size_t records)> apply{};
  bool runs_twice = false;
  bool waits = false;
};

/// What decides which changes are fair to a job.
struct Traits {
  bool stateless = false;
  bool whole_directory = false;
  bool combines_by_fold = false;
  bool combines = false;
  bool reduces = false;
  bool reduces_in_pieces = false;
  bool has_parts = false;
  std::vector<std::string> strategies{};
};

Traits traits_of(const Job& job, const PlannedJob& planned) {
  const PreparedJob& first = planned.job();
  const bool is_chain = job.steps.size() > 1;  // Its later jobs may do anything.
  Traits traits{false,
                false,
                bool(first.finish_fold),
                is_chain || first.finish_fold || planned.combines(),
                is_chain || first.reduce,
                is_chain || (first.reduce && first.stateless_reducer),
                planned.options().reducers > 1};
  for (const Source& source : planned.sources()) {
    traits.stateless |= source.job.stateless;
    traits.whole_directory |= source.job.whole_directory;
  }
  return traits;
}

void add_split_changes(std::vector<Change>& changes, const Traits& traits, std::uint64_t seed) {
  const auto split = [&](const char* strategy, const char* text, std::size_t pieces) {
    if (std::ranges::count(traits.strategies, strategy) == 0) return;
    changes.push_back({Dependence::splits, text, [=](Conditions& options, std::size_t records) {
                         options.split = strategy;
                         options.split_size = std::max<std::size_t>(records / pieces, 1);
                       }});
  };
  if (traits.stateless) {
    changes.push_back(
        {Dependence::false_statelessness, "a new mapper takes each record",
         [](Conditions& options, std::size_t /*records*/) { options.tuning.piece_bytes = 1; }});
  }
  split("pack", "directories are packed together (--split pack)", 1);
  if (traits.whole_directory) return;
  split("file", "each file is a task (--split file)", 1);
  split("size", "files are cut into tasks (--split size)", 17 + seed % 16);
  split("combine", "directories share a task (--split combine)", 1);
}

void add_combining_changes(std::vector<Change>& changes, const Traits& traits) {
  changes.push_back(
      {Dependence::combining, "nothing is combined before the reduce",
       [](Conditions& options, std::size_t /*records*/) { options.combine_every = 1; }});
  for (const std::size_t few : {2U, 3U}) {
    changes.push_back({Dependence::combining, "a few values are combined at a time",
                       [=](Conditions& options, std::size_t records) {
                         // A combiner may be a process, which is costly to start.
                         options.combine_every = few + (traits.combines_by_fold ? 0 : records / 16);
                       }});
  }
}

void add_shuffle_changes(std::vector<Change>& changes, const Traits& traits, std::uint64_t seed) {
  if (traits.reduces) {
    for (const std::uint64_t order : {std::uint64_t{1}, seed | 0x100U}) {
      changes.push_back({Dependence::value_order,
                         order == 1 ? "values arrive in reverse" : "values arrive shuffled",
                         [=](Conditions& options, std::size_t /*records*/) {
                           options.value_order = order;
                           options.combine_every = traits.combines_by_fold ? 1 : 0;
                         }});
    }
  }
  if (traits.reduces_in_pieces) {
    changes.push_back(
        {Dependence::false_statelessness, "a new reducer takes each few groups",
         [](Conditions& options, std::size_t /*records*/) { options.tuning.range_bytes = 1; }});
  }
  if (traits.has_parts) {
    changes.push_back({Dependence::parts, "one reducer takes all",
                       [](Conditions& options, std::size_t /*records*/) { options.reducers = 1; }});
  }
  changes.push_back({Dependence::spills, "the map output spills to disk",
                     [](Conditions& options, std::size_t records) {
                       options.tuning.always_spill = true;
                       options.tuning.run_bytes = 64 + 32 * records;
                     }});
  changes.push_back(
      {Dependence::threads, "several threads run",
       [=](Conditions& options, std::size_t /*records*/) { options.threads = 2 + seed % 3; }});
}

std::vector<Change> changes_for(const Traits& traits, std::uint64_t seed) {
  std::vector<Change> changes{{Dependence::chance, "the same run is made again"}};
  if (traits.combines) add_combining_changes(changes, traits);
  changes.push_back(
      {Dependence::static_state, "the tasks run in reverse order",
       [](Conditions& options, std::size_t /*records*/) { options.reverses_tasks = true; }});
  changes.push_back(
      {Dependence::static_state, "it is the second run in its process", nullptr, true});
  add_split_changes(changes, traits, seed);
  add_shuffle_changes(changes, traits, seed);
  return changes;
}

/// A failure's last line, up to what varies with the input. It keeps shrinking from drifting to
/// another failure, such as that of a reducer which is given no lines.
std::string_view kind_of(std::string_view failure) {
  const std::size_t last_line = failure.rfind('\n');
  if (last_line == std::string_view::npos) return "";
  failure.remove_prefix(last_line);
  return failure.substr(0, failure.find_first_of(":0123456789"));
}

/// One fault shows under several changes. Only the nearest cause is worth telling.
bool is_explained(Dependence cause, const CheckReport& report) {
  if (report.depends_on(cause) || report.depends_on(Dependence::chance) ||
      report.depends_on(Dependence::combining))
    return true;
  if (cause == Dependence::splits) return report.depends_on(Dependence::false_statelessness);
  return cause >= Dependence::threads && !report.findings.empty();
}

class Checker {
 public:
  Checker(const Job& job, Options options, const Registry& registry, CheckOptions how)
      : job_(job), options_(std::move(options)), registry_(registry), how_(std::move(how)) {
    options_.output.clear();
    options_.cache.clear();
    options_.split = how_.baseline;

    options_.on_progress = nullptr;
    options_.on_plan = nullptr;
  }

  CheckReport run() {
    std::mt19937_64 random(how_.seed);
    std::vector<Change> changes;
    with_plan(job_.steps.front(), options_, registry_, [&](const PlannedJob& planned) {
      sample_.emplace(planned, how_.most_records, random);
      Traits traits = traits_of(job_, planned);
      traits.strategies = how_.strategies;
      changes = changes_for(traits, random());
    });
    options_.threads = 1;
    options_.on_warning = nullptr;

    const Subset all = sample_->all();
    if (all.empty()) throw NothingToCheck();
    tell("running the sample unchanged");
    const TrialResult first = attempt(all, nullptr);
    const double first_ended = clock_.now();
    options_.on_log = nullptr;
    if (first.is_usage_error) throw UsageError(first.failure);
    if (!first.failure.empty()) throw Error(describe_crash(all, first.failure));
    const Outcome usual = outcome_of(first);

    CheckReport report{
        how_.seed,
        static_cast<std::size_t>(std::ranges::count(all, true, &SampledInput::Item::is_record)),
        sample_->file_count(),
        changes.size(),
        {},
        usual.empty()};
    for (std::size_t number = 1; const Change& change : changes) {
      tell(fmt::format("change {} of {}: {}", number++, changes.size(), change.text));
      if (!is_explained(change.cause, report)) try_change(change, all, usual, report);
    }
    if (how_.clock_seconds > 0 && !report.depends_on(Dependence::chance)) {
      wait_until(first_ended + how_.clock_seconds);
      CheckReport later;
      try_change({Dependence::chance, "the same run is made a second later", nullptr, false, true},
                 all, usual, later);
      // A clock that moved meanwhile would have been taken for other causes.
      if (!later) report.findings = later.findings;
      ++report.changes;
    }
    return report;
  }

 private:
  void tell(const std::string& step) const {
    if (how_.on_step) how_.on_step(step);
  }

  void wait_until(double time) const {
    std::this_thread::sleep_for(std::chrono::duration<double>(time - clock_.now()));
  }

  TrialResult attempt(const Subset& subset, const Change* change) const {
    return job_.first_program().run_trial(
        [&] {
          Conditions conditions{options_, {}};
          if (change != nullptr && change->apply) change->apply(conditions, subset.size());
          ReversedTasks reversed;
          const FirstStep first{sample_->input(subset),
                                conditions.reverses_tasks ? &reversed : nullptr};
          const Job job = varied(job_, conditions);
          if (change != nullptr && change->runs_twice) run_job(job, conditions, registry_, first);
          const Result result = run_job(job, conditions, registry_, first);
          Outcome lines = result.pairs.lines();
          for (const auto& [name, pairs] : result.named) {
            for (const std::string& line : pairs.lines()) lines.push_back(name + ": " += line);
          }
          std::ranges::sort(lines);
          Buffer bytes;
          return std::string(encode<Outcome>(lines, bytes));
        },
        options_);
  }

  static Outcome outcome_of(const TrialResult& child) {
    if (child.failure.empty()) return decode<Outcome>(child.output);
    const std::string text = "error: " + child.failure;
    const auto lines = lines_of(text);
    return {lines.begin(), lines.end()};
  }

  std::string describe_crash(Subset subset, std::string failure) const {
    shrink(subset, [&](const Subset& smaller) {
      const TrialResult trial = attempt(smaller, nullptr);
      const bool is_same = !trial.failure.empty() && kind_of(trial.failure) == kind_of(failure);
      if (is_same) failure = trial.failure;
      return is_same;
    });
    constexpr std::size_t most_shown = 20;
    std::string text = "the job fails on this input:";
    for (const SampledInput::Item* item :
         std::span(subset).first(std::min(subset.size(), most_shown)))
      text += fmt::format("\n    {:.300}", sample_->describe(*item));
    if (subset.size() > most_shown)
      text += fmt::format("\n    and {} more", subset.size() - most_shown);
    return text + "\n" + failure;
  }

  void try_change(const Change& change, Subset subset, const Outcome& usual,
                  CheckReport& report) const {
    CheckReport::Finding finding{
        change.cause, change.text, {}, usual, outcome_of(attempt(subset, &change))};
    if (finding.varied == usual) return;
    shrink(subset, [&](const Subset& smaller) { return still_differs(change, smaller, finding); });
    for (const SampledInput::Item* item : subset) finding.input.push_back(sample_->describe(*item));
    report.findings.push_back(std::move(finding));
  }

  bool still_differs(const Change& change, const Subset& smaller,
                     CheckReport::Finding& finding) const {
    const TrialResult usual = attempt(smaller, nullptr);
    if (!usual.failure.empty()) return false;
    if (change.waits) wait_until(clock_.now() + how_.clock_seconds);
    Outcome varied = outcome_of(attempt(smaller, &change));
    if (varied == outcome_of(usual)) return false;
    finding.usual = outcome_of(usual);
    finding.varied = std::move(varied);
    return true;
  }

  /// Drops ever smaller stretches of the input for as long as it still shows the fault.
  void shrink(Subset& subset, const std::function<bool(const Subset&)>& shows_fault) const {
    constexpr double most_seconds = 20;
    const double deadline = clock_.now() + most_seconds;
    const auto take = [&](const Subset& smaller) {
      tell(fmt::format("found a fault; shrinking its input of {} records", subset.size()));
      const bool is_taken = shows_fault(smaller);
      if (is_taken) subset = smaller;
      return is_taken;
    };
    if (subset.size() > 1 && take({subset.front()})) return;
    for (std::size_t size = subset.size() / 2; size > 0 && clock_.now() < deadline;) {
      const std::size_t before = subset.size();
      for (std::size_t first = 0;
           first < subset.size() && size < subset.size() && clock_.now() < deadline;) {
        Subset smaller(subset.begin(), subset.begin() + static_cast<std::ptrdiff_t>(first));
        smaller.insert(
            smaller.end(),
            subset.begin() + static_cast<std::ptrdiff_t>(std::min(first + size, subset.size())),
            subset.end());
        if (!take(smaller)) first += size;
      }
      size = size == 1 && subset.size() < before ? 1 : std::min(size, subset.size()) / 2;
    }
  }

  const Job& job_;
  Options options_;
  const Registry& registry_;
  CheckOptions how_;
  Clock clock_;
  std::optional<SampledInput> sample_;
};

}  // namespace

CheckReport check(const Job& job, const Options& options, const Registry& registry,
                  const CheckOptions& how) {
  return Checker(job, options, registry, how).run();
}

}  // namespace sheaf
