#include "sheaf/bench.hpp"

#include <fmt/format.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <set>

#include "io/paths.hpp"
#include "prepare/budget.hpp"
#include "sheaf/program.hpp"
#include "split/strategies.hpp"

namespace sheaf {
namespace {

/// Stands in for the writer. The sum of the pairs' hashes does not depend on the parts that they
/// are in, which differ with the split in a job that only maps.
class DigestWriter final : public OutputFormat {
 public:
  explicit DigestWriter(std::atomic<std::uint64_t>& digest) : digest_(digest) {}

  void encode(std::span<const Pair> pairs, Chunk& /*chunk*/) const override {
    std::uint64_t sum = 0;
    for (const Pair& pair : pairs) {
      sum += XXH3_64bits_withSeed(pair.value.data(), pair.value.size(),
                                  XXH3_64bits(pair.key.data(), pair.key.size()));
    }
    digest_ += sum;
  }

 private:
  std::atomic<std::uint64_t>& digest_;
};

/// Equal for two plans that give each mapper the same work.
std::uint64_t fingerprint(const Plan& plan) {
  std::uint64_t hash = 0;
  for (const PlannedTask& task : plan.tasks) {
    const bool is_packed = task.mapper_per_directory && task.directory.empty();
    hash = XXH3_64bits_withSeed(task.slices.data(), task.slices.size() * sizeof(Slice),
                                hash + (is_packed ? 1 : 0));
  }
  return hash;
}

struct Measurement {
  Profile profile;
  double cpu_seconds = 0;
  std::uint64_t peak_bytes = 0;
};

class Comparer {
 public:
  Comparer(const Job& job, Options options, const Registry& registry, const CompareOptions& how)
      : job_(job), options_(std::move(options)), registry_(registry), how_(how) {
    if (options_.writes_directory())
      throw UsageError("bench keeps no output, so it takes no -o; --temp chooses the disk");
    if (!options_.cache.empty()) throw UsageError("bench times whole runs, so it takes no --cache");
    if (how.repeats == 0) throw UsageError("bench needs at least one repeat");
    options_.temp = temporary_directory(options_);
    // Hidden, so that it is no input even if it lies among them.
    scratch_ = join_path(options_.temp, unique_hidden_name("bench"));
    options_.output = join_path(scratch_, "output");
    options_.sync = false;
    options_.on_progress = nullptr;
  }
  Comparer(const Comparer&) = delete;
  Comparer& operator=(const Comparer&) = delete;
  ~Comparer() {
    try {
      options_.files->remove_all(scratch_);
    } catch (const Error& error) {
      if (options_.on_warning) options_.on_warning(error.what());
    }
  }

  std::vector<Trial> run() {
    std::vector<Trial> trials = choose_trials();
    runs_ = (how_.repeats + 1) *
            static_cast<std::size_t>(std::ranges::count(trials, "", &Trial::failure));
    std::string reference;
    for (Trial& trial : trials) {
      if (!trial.failure.empty()) continue;
      const TrialResult warm =
          attempt(trial, "comparing the result", [&](Options& options) { return digest(options); });
      if (reference.empty() && warm.is_usage_error) throw UsageError(warm.failure);
      if (reference.empty() && !warm.failure.empty()) throw Error(warm.failure);
      if (reference.empty()) reference = warm.output;
      trial.failure = warm.failure;
      if (reference.starts_with("0 ") && &trial != trials.data())
        trial.verdict = Trial::Verdict::untested;
      if (warm.output != reference) trial.verdict = Trial::Verdict::differs;
    }
    // In turns, so that a slow spell of the machine falls on all alike.
    std::vector<std::vector<Measurement>> measured(trials.size());
    for (std::size_t repeat = 1; repeat <= how_.repeats; ++repeat) {
      for (std::size_t i = 0; i < trials.size(); ++i) {
        if (trials[i].failure.empty())
          measure(trials[i], fmt::format("repeat {} of {}", repeat, how_.repeats), measured[i]);
      }
    }
    for (std::size_t i = 0; i < trials.size(); ++i) {
      if (trials[i].failure.empty()) settle(trials[i], measured[i]);
    }
    if (!trials.front().failure.empty()) throw Error(trials.front().failure);
    return trials;
  }

 private:
  Options options_for(const Trial& trial) const {
    Options options = options_;
    options.split = trial.strategy;
    options.split_size = trial.split_size;
    options.on_warning = options.on_log = nullptr;

    return options;
  }

  std::vector<Trial> choose_trials() {
    Options first = options_for({"directory"});
    first.on_warning = options_.on_warning;
    first.split_size = mib;  // So that the plan names every large file that cannot be cut.
    const Plan by_directory = plan(job_, first, registry_);
    uncut_ = by_directory.uncut;
    by_directory_ = fingerprint(by_directory);
    for (const ListedDirectory& directory : by_directory.listing.directories) {
      for (const ListedFile& file : directory.files) {
        if (file.is_stream)
          throw UsageError("bench reads its input many times, so it needs files and not a pipe");
        if (how_.cold) paths_.push_back(join_path(directory.path, file.name));
      }
    }
    std::vector<std::uint64_t> sizes = how_.split_sizes;
    const std::uint64_t usual = default_split_size(by_directory.listing.bytes());
    if (sizes.empty())
      sizes = options_.split_size > 0 ? std::vector{options_.split_size}
                                      : std::vector{usual / 4, usual, 4 * usual, 16 * usual};

    std::vector<Trial> trials{{"directory"}};
    for (const std::string& strategy :
         how_.strategies.empty() ? registry_.strategies.names() : how_.strategies) {
      registry_.strategies.at(strategy);
      const bool takes_size = std::ranges::count(how_.without_size, strategy) == 0;
      if (strategy != "directory")
        add_trials(strategy, takes_size ? sizes : std::vector<std::uint64_t>{0}, trials);
    }
    const auto baseline = std::ranges::find(trials, how_.baseline, &Trial::strategy);
    baseline->verdict = Trial::Verdict::equal;
    std::rotate(trials.begin(), baseline, baseline + 1);
    return trials;
  }

  /// Sizes that give the same tasks are tried once.
  void add_trials(const std::string& strategy, const std::vector<std::uint64_t>& sizes,
                  std::vector<Trial>& trials) const {
    std::set<std::uint64_t> seen;
    for (const std::uint64_t size : sizes) {
      try {
        const Plan planned = plan(job_, options_for({strategy, size}), registry_);
        const std::uint64_t tasks = fingerprint(planned);
        // Packing gives each unit a mapper of its own on any input, so it needs no proof.
        const bool is_untested =
            tasks == by_directory_ &&
            std::ranges::none_of(planned.tasks, &PlannedTask::mapper_per_directory);
        if (seen.insert(tasks).second)
          trials.push_back(
              {strategy, size, "", is_untested ? Trial::Verdict::untested : Trial::Verdict::equal});
      } catch (const Cancelled&) {
        throw;
      } catch (const Error& refusal) {
        trials.push_back({strategy, 0, refusal.what()});
        return;
      }
    }
  }

  TrialResult attempt(const Trial& trial, const std::string& step,
                      const std::function<std::string(Options&)>& body) {
    if (how_.on_step)
      how_.on_step(fmt::format("run {} of {}: {}: {}", ++started_, runs_, trial.name(), step));
    Options options = options_for(trial);
    TrialResult child = job_.first_program().run_trial([&] { return body(options); }, options_);
    options_.files->remove_all(scratch_);
    return child;
  }

  std::string digest(const Options& options) const {
    std::atomic<std::uint64_t> sum = 0;
    Registry registry = registry_;
    const WriterEntry real = registry.writers.at(options.writer);
    WriterTraits traits;
    traits.only_compares = true;
    registry.writers.add(options.writer, {[&](const WriterSetup& setup) {
                                            real.make(setup);  // So that it can refuse the options.
                                            return std::make_unique<DigestWriter>(sum);
                                          },
                                          real.settings, traits});
    const Result result = sheaf::run(job_, options, registry);
    return fmt::format("{} {}", result.counters[counter::written], sum.load());
  }

  void measure(Trial& trial, const std::string& step, std::vector<Measurement>& measured) {
    for (const std::string& path : paths_)
      options_.files->open(path)->advise(File::Hint::uncache, 0, 0);
    const TrialResult child = attempt(trial, step, [&](Options& options) {
      Profile profile;
      options.on_plan = [&](const Plan& planned) { profile.note_plan(planned, uncut_); };
      profile.note_result(sheaf::run(job_, options, registry_));
      Buffer bytes;
      return std::string(encode<Profile>(profile, bytes));
    });
    trial.failure = child.failure;
    if (child.failure.empty())
      measured.push_back({decode<Profile>(child.output), child.cpu_seconds, child.peak_bytes});
  }

  static void settle(Trial& trial, std::vector<Measurement>& measured) {
    std::ranges::sort(measured, {},
                      [](const Measurement& one) { return one.profile.seconds.total(); });
    for (const Measurement& one : measured) trial.seconds.push_back(one.profile.seconds.total());
    Measurement& median = measured[(measured.size() - 1) / 2];
    trial.profile = std::move(median.profile);
    trial.cpu_seconds = median.cpu_seconds;
    trial.peak_bytes = median.peak_bytes;
  }

  const Job& job_;
  Options options_;
  const Registry& registry_;
  const CompareOptions& how_;
  std::string scratch_;
  std::size_t runs_ = 0;
  std::size_t started_ = 0;
  std::vector<Plan::Uncut> uncut_;
  std::uint64_t by_directory_ = 0;  // The fingerprint of its plan.
  std::vector<std::string> paths_;  // Only to be dropped from the page cache.
};

std::string explain(const Trial& best, const Trial& baseline) {
  const Profile& slow = baseline.profile;
  const std::string gain = fmt::format("it is {:.2f} times as fast as {} with the same result",
                                       baseline.median() / best.median(), baseline.name());
  if (slow.slowest_task() > 0.8 * slow.seconds.map && best.profile.tasks.size() > 1 &&
      best.profile.slowest_task() < slow.slowest_task()) {
    return fmt::format("{}, because one {} keeps a core busy for {:.2f} s while the others idle",
                       gain, baseline.strategy == "directory" ? "directory" : "task",
                       slow.slowest_task());
  }
  if (2 * best.profile.tasks.size() <= slow.tasks.size()) {
    return fmt::format("{}, because it has fewer tasks: {} in place of {}", gain,
                       best.profile.tasks.size(), slow.tasks.size());
  }
  return fmt::format("{}: its map phase takes {:.2f} s in place of {:.2f} s", gain,
                     best.profile.seconds.map, slow.seconds.map);
}

}  // namespace

std::string Trial::name() const {
  if (split_size == 0) return strategy;
  for (const auto& [unit, letter] :
       {std::pair(gib, "G"), std::pair(mib, "M"), std::pair(kib, "K")}) {
    if (split_size % unit == 0) return fmt::format("{} {}{}", strategy, split_size / unit, letter);
  }
  return fmt::format("{} {}", strategy, split_size);
}

Comparison compare_strategies(const Job& job, const Options& options, const Registry& registry,
                              const CompareOptions& how) {
  Comparison comparison{Comparer(job, options, registry, how).run(), 0,
                        "no strategy with the same result is faster"};
  const std::vector<Trial>& trials = comparison.trials;
  std::size_t best = 0;
  for (std::size_t i = 1; i < trials.size(); ++i) {
    if (trials[i].failure.empty() && trials[i].verdict == Trial::Verdict::equal &&
        trials[i].median() < trials[best].median())
      best = i;
  }
  if (best == 0) return comparison;
  const Trial& baseline = trials.front();
  const double gain = baseline.median() - trials[best].median();
  // One repeat shows nothing of the noise, so only a large gain can be believed.
  const double least_share = how.repeats > 1 ? 0.05 : 0.25;
  if (trials[best].seconds.back() >= baseline.seconds.front() ||
      gain < std::max(least_share * baseline.median(), 0.005)) {
    comparison.reason =
        fmt::format("the difference from {}, the fastest, is within noise", trials[best].name());
  } else {
    comparison.recommended = best;
    comparison.reason = explain(trials[best], baseline);
  }
  return comparison;
}

}  // namespace sheaf
