// Runs the steps of a job in turn, and commits what the last one wrote.

#include "job/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cache/cache.hpp"
#include "prepare/pair_store.hpp"
#include "run/step.hpp"
#include "run/workers.hpp"

namespace sheaf {
namespace {

constexpr std::uint32_t max_reducers = 100'000;

// A chain reads what its first job reads, and writes what its last job writes.
constexpr std::array input_counters{counter::maps, counter::map_input, counter::bytes_read};
constexpr std::array output_counters{counter::reduces, counter::reduce_output, counter::written};

class JobRun {
 public:
  JobRun(const Options& options, const Registry& registry)
      : options_(options), registry_(registry), budget_(options) {
    if (options.reducers > max_reducers)
      throw UsageError(fmt::format("--reducers is at most {}", max_reducers));
    if (!options.output.empty()) registry.writers.at(options.writer);
    if (options.writes_directory()) {
      destination_ = output_directory(options, registry);
    } else {
      destination_ = options.output.empty() ? no_files() : standard_output(*options.files);
    }
    result_.threads = budget_.threads;
  }

  Result run(const Job& job, FirstStep first) && {
    const std::unique_ptr<MapWrapper> cache =
        options_.cache.empty() ? nullptr : open_cache(job, options_);
    if (cache) first.wrapper = cache.get();
    with_threads(budget_.threads, [&] {
      for (const Step& step : job.steps) {
        const bool is_first = &step == &job.steps.front();
        run_one(step, is_first ? first : FirstStep{}, is_first, &step == &job.steps.back());
      }
    });
    result_.counters.check();
    options_.stop_if_cancelled();
    destination_->commit();
    result_.counters.add(counter::bytes_written,
                         static_cast<std::int64_t>(destination_->bytes_written()));
    result_.seconds.commit = clock_.now() - result_.seconds.total();
    return std::move(result_);
  }

 private:
  Options options_for(const PairSet& earlier, bool is_first, bool is_last) const {
    Options options = options_;
    if (!is_first) {
      options.inputs.clear();
      options.pairs = &earlier;
      options.split = "directory";
    }
    if (!is_last) options.reducers = std::max(options.reducers, 1U);
    return options;
  }

  void run_one(const Step& step, const FirstStep& how, bool is_first, bool is_last) {
    const MakeInput make_input = how.make_input ? how.make_input : usual_input(registry_, budget_);
    const double start = clock_.now();
    const PairSet earlier = std::exchange(result_.pairs, {});
    const PlannedJob planned(step, options_for(earlier, is_first, is_last), registry_, make_input);
    if (is_first) {
      if (options_.on_plan) options_.on_plan(planned.plan());
      destination_->prepare();
      result_.shares_tasks = planned.plan().shares_tasks;
    }
    result_.seconds.plan += clock_.now() - start;

    space_.reset();
    const MakeWriter keep = [this](const std::string& name, const WriterSetup& setup) {
      return keeping_writer(name, setup);
    };
    const MakeWriter write = [this](const std::string& name, const WriterSetup& setup) {
      if (!name.empty() && destination_->is_stream())
        throw UsageError("named outputs are files, so this job needs -o DIR");
      return registry_.writers.at(setup.options.writer).make(setup);
    };
    const std::unique_ptr<Destination> nowhere = no_files();
    const Outlet last{options_.output.empty() ? keep : write, *destination_};
    const std::size_t reserved = (is_first ? 0 : budget_.kept_bytes()) +
                                 (is_last && !options_.output.empty() ? 0 : budget_.kept_bytes());
    MapWrapper plain;
    add(run_step({planned, budget_, reserved, clock_, is_last ? last : Outlet{keep, *nowhere}, last,
                  how.wrapper != nullptr ? *how.wrapper : plain}),
        is_first, is_last);
  }

  /// Calls come one at a time.
  std::unique_ptr<OutputFormat> keeping_writer(const std::string& name, const WriterSetup& setup) {
    if (!space_)
      space_ = std::make_shared<shuffle::Store>(*options_.files, temporary_directory(options_),
                                                budget_.kept_bytes(), 1);
    const auto store = std::make_shared<PairStore>(setup.key, setup.value, space_);
    PairSet& kept = name.empty() ? result_.pairs : result_.named[name];
    if (kept.store() != nullptr)
      throw Error("two jobs of a chain write the output " + excerpt(name));
    kept = PairSet(store);
    return writer_into(*store);
  }

  void add(Result step, bool is_first, bool is_last) {
    for (const auto& [name, total] : step.counters) {
      const bool is_input = std::ranges::count(input_counters, name) > 0;
      const bool is_output = std::ranges::count(output_counters, name) > 0;
      if ((is_first || !is_input) && (is_last || !is_output)) result_.counters.add(name, total);
    }
    result_.seconds.map += step.seconds.map;
    result_.seconds.cut += step.seconds.cut;
    result_.seconds.reduce += step.seconds.reduce;
    if (is_first) {
      result_.losses = std::move(step.losses);
      result_.spans = std::move(step.spans);
    }
  }

  Clock clock_;
  const Options& options_;
  const Registry& registry_;
  Budget budget_;
  std::unique_ptr<Destination> destination_;
  std::shared_ptr<shuffle::Store> space_;
  Result result_;
};

}  // namespace

Result run_job(const Job& job, const Options& options, const Registry& registry,
               const FirstStep& first) {
  return JobRun(options, registry).run(job, first);
}

void run_map_phase(const Job& job, const Options& options, const Registry& registry,
                   const FirstStep& first) {
  Options own = options;
  if (job.steps.size() > 1) own.reducers = std::max(own.reducers, 1U);
  const Budget budget(own);
  const std::unique_ptr<Destination> nowhere = no_files();
  with_threads(budget.threads, [&] {
    const PlannedJob planned(job.steps.front(), own, registry, first.make_input);
    run_step(
        {planned, budget, 0, Clock(), {nullptr, *nowhere}, {nullptr, *nowhere}, *first.wrapper});
  });
}

Result run(const Job& job, const Options& options, const Registry& registry) {
  return run_job(job, options, registry, {});
}

Plan plan(const Job& job, const Options& options, const Registry& registry) {
  const Budget budget(options);
  Plan plan;
  with_threads(budget.threads, [&] {
    plan =
        PlannedJob(job.steps.front(), options, registry, usual_input(registry, budget)).take_plan();
  });
  return plan;
}

}  // namespace sheaf
