#include "sheaf/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "run/map_phase.hpp"
#include "run/reduce_phase.hpp"
#include "run/workers.hpp"
#include "sheaf/job.hpp"
#include "shuffle/compaction.hpp"

namespace sheaf {
namespace {

constexpr std::uint32_t max_reducers = 100'000;

class Stopwatch {
 public:
  /// Seconds since the last call.
  double lap() {
    const auto now = std::chrono::steady_clock::now();
    return std::chrono::duration<double>(now - std::exchange(start_, now)).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

std::size_t memory_of(const Plan& plan) {
  std::size_t bytes = plan.tasks.size() * 256;
  for (const ListedDirectory& directory : plan.listing.directories) {
    bytes += sizeof directory + 2 * directory.path.size();
    for (const ListedFile& file : directory.files)
      bytes += sizeof file + sizeof(Slice) + 2 * file.name.size();
  }
  return bytes;
}

/// One run of a planned job, from its first map task to its commit.
class Execution {
 public:
  Execution(PlannedJob& planned, const Budget& budget, Result& result)
      : planned_(planned),
        options_(planned.options()),
        budget_(budget),
        result_(result),
        format_(record_format(planned)),
        group_size_(group_size_of(planned.job())),
        store_(*options_.files, temporary_directory(options_),
               options_.tuning.always_spill
                   ? 0
                   : budget.store_bytes(planned.job().folds, memory_of(planned.plan())),
               std::min<std::size_t>(budget.threads, 8)) {}

  void run(const OutputFormat& writer, Destination& destination, Stopwatch& watch) {
    runs_ = run_map_phase(planned_, budget_, store_, result_);
    count_map_output();
    result_.seconds.map = watch.lap();

    count(counter::spilled, shuffle::compact(runs_, store_, compaction()));
    count(counter::spilled_bytes, store_.spilled_bytes());
    std::uint64_t weight = 0;
    for (const shuffle::Run& run : runs_) weight += run.weight();
    const shuffle::Ranges ranges(runs_, format_, range_weight(weight), group_size_);
    result_.seconds.cut = watch.lap();

    result_.counters.add(
        run_reduce_phase({planned_, budget_, ranges, format_, weight, writer, destination}));
    result_.seconds.reduce = watch.lap();
  }

 private:
  void count(std::string_view name, std::uint64_t amount) {
    result_.counters.add(name, static_cast<std::int64_t>(amount));
  }

  void count_map_output() {
    std::uint64_t records = 0;
    for (const shuffle::Run& run : runs_) {
      records += run.end().index;
      count(counter::shuffled_bytes, run.end().offset);
      if (!run.extent.in_memory()) count(counter::spilled, run.end().index);
    }
    count(counter::maps, planned_.plan().tasks.size());
    count(counter::reduces, options_.reducers);
    if (options_.reducers > 0) count(counter::reduce_input, records);
    if (planned_.job().folds) {
      result_.counters.add(counter::map_output, result_.counters[counter::combine_input]);
      count(counter::combine_output, records);
    } else {
      count(counter::map_output, records);
    }
  }

  shuffle::Compaction compaction() const {
    // Each open run needs a window worth a read, and room for its largest record.
    std::size_t window = 4 * kib;
    for (const shuffle::Run& run : runs_) {
      if (!run.extent.in_memory()) window = std::max(window, run.largest_record);
    }
    const std::size_t memory = 2 * budget_.run_bytes;
    std::size_t fan_in =
        store_.is_spilling() ? std::max<std::size_t>(memory / window, 8) : runs_.size();
    if (options_.tuning.fan_in > 0) fan_in = options_.tuning.fan_in;
    return {format_, std::max<std::size_t>(fan_in, 2), memory, [cancel = options_.cancel] {
              if (cancel != nullptr && *cancel) throw Cancelled();
            }};
  }

  /// Small enough to sort in cache and to keep all threads busy, yet with a fair slice of each run.
  std::uint64_t range_weight(std::uint64_t total) const {
    const std::uint64_t slice = store_.is_spilling() ? 64 * kib : 16 * kib;
    const std::uint64_t shared_out =
        std::clamp<std::uint64_t>(total / (8 * budget_.threads), 256 * kib, 3 * mib);
    return std::min<std::uint64_t>(std::max(shared_out, runs_.size() * slice), budget_.run_bytes);
  }

  PlannedJob& planned_;
  const Options& options_;
  const Budget& budget_;
  Result& result_;
  shuffle::RecordFormat format_;
  detail::GroupSize group_size_;
  shuffle::Store store_;
  std::vector<shuffle::Run> runs_;
};

}  // namespace

Result run(const Job& job, const Options& options, const Registry& registry) {
  Stopwatch watch;
  const Budget budget(options);
  const WriterEntry& make_writer = registry.writers.at(options.writer);
  if (options.reducers > max_reducers)
    throw UsageError(fmt::format("--reducers is at most {}", max_reducers));
  const std::unique_ptr<Destination> destination = options.output.empty()
                                                       ? standard_output(*options.files)
                                                       : output_directory(options, registry);

  Result result;
  with_threads(budget.threads, [&] {
    PlannedJob planned(job.program(), options, registry, budget);
    const std::unique_ptr<OutputFormat> writer = make_writer(planned.writer_setup());
    if (options.on_plan) options.on_plan(planned.plan());
    destination->prepare();
    result.seconds.plan = watch.lap();
    Execution(planned, budget, result).run(*writer, *destination, watch);
  });
  destination->commit();
  result.counters.add(counter::bytes_written,
                      static_cast<std::int64_t>(destination->bytes_written()));
  result.seconds.commit = watch.lap();
  return result;
}

Plan plan(const Job& job, const Options& options, const Registry& registry) {
  const Budget budget(options);
  Plan plan;
  with_threads(budget.threads,
               [&] { plan = PlannedJob(job.program(), options, registry, budget).take_plan(); });
  return plan;
}

}  // namespace sheaf
