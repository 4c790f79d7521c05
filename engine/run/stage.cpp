#include "run/stage.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "run/keys.hpp"
#include "run/last_combine.hpp"
#include "run/map_phase.hpp"
#include "run/reduce_phase.hpp"
#include "shuffle/compaction.hpp"

namespace sheaf {
namespace {

std::size_t memory_of(const Plan& plan) {
  std::size_t bytes = plan.tasks.size() * Budget::task_bytes;
  for (const ListedDirectory& directory : plan.listing.directories) {
    bytes += sizeof directory + 2 * directory.path.size();
    for (const ListedFile& file : directory.files)
      bytes += sizeof file + sizeof(Slice) + 2 * file.name.size();
  }
  return bytes;
}

class Execution {
 public:
  explicit Execution(const StageRun& stage)
      : stage_(stage),
        planned_(stage.planned),
        options_(planned_.options()),
        budget_(stage.budget),
        writer_(stage.stops_after_map ? nullptr
                                      : stage.main.make_writer("", planned_.writer_setup())),
        shares_(budget_.share_out(needs())),
        store_(*options_.files, temporary_directory(options_),
               options_.tuning.always_spill ? 0 : shares_.store_bytes,
               std::min<std::size_t>(budget_.threads, 8)),
        named_(options_, stage.named.make_writer, store_,
               std::max<std::size_t>(budget_.run_bytes / 2, 1)),
        context_{planned_, budget_, shares_, stage.clock, store_, named_, stage.keeper, result_} {
    if (stage.keeper == nullptr)
      context_.make_work_directory =
          std::bind_front(&Destination::make_work_directory, &stage.named.destination);
  }

  Result run() && {
    if (stage_.keeper != nullptr) stage_.keeper->start(planned_, budget_);
    if (stage_.stops_after_map) {
      run_map_phase(context_);
      return std::move(result_);
    }
    const shuffle::RecordFormat format = record_format(planned_);
    const detail::GroupSize group_size = group_size_of(planned_.job());

    std::vector<shuffle::Run> runs = run_map_phase(context_);
    count_map_output(runs);
    if (planned_.job().last_combine)
      runs = run_last_combine(context_, cut(runs, format, group_size), format);
    count_reduce_input(runs);
    result_.seconds.map = lap();
    write(std::move(runs), format, group_size, targets(*writer_, format.parts),
          stage_.main.destination, true);
    if (runs = named_.take_runs(); !runs.empty()) {
      write(std::move(runs), NamedOutputs::format(named_.files().size()), nullptr, named_.files(),
            stage_.named.destination, false);
    }
    count(counter::spilled_bytes, store_.spilled_bytes());
    result_.counters.check();
    return std::move(result_);
  }

 private:
  Budget::Needs needs() const {
    Budget::Needs all{planned_.job().folds, memory_of(planned_.plan()) + stage_.reserved_memory};
    for (const Source& source : planned_.sources())
      all.map_bytes = std::max(all.map_bytes, source.reading_bytes + source.working_bytes);
    if (writer_)
      all.reduce_bytes = writer_->working_bytes() + planned_.sources().front().working_bytes;
    return all;
  }

  double lap() {
    const double now = stage_.clock.now();
    return now - std::exchange(lap_start_, now);
  }

  void count(std::string_view name, std::uint64_t amount) {
    result_.counters.add(name, static_cast<std::int64_t>(amount));
  }

  std::vector<PartTarget> targets(const OutputFormat& writer, std::uint32_t parts) const {
    std::vector<PartTarget> all;
    all.reserve(parts);
    for (std::uint32_t part = 0; part < parts; ++part) {
      all.push_back(
          {stage_.keeper == nullptr || stage_.keeper->wants_part(part) ? &writer : nullptr,
           options_.plain_part_names ? fmt::format("part-{:05}", part)
                                     : part_name("part", options_.reducers == 0 ? 'm' : 'r', part),
           !options_.empty_parts});
    }
    return all;
  }

  void count_map_output(std::span<const shuffle::Run> runs) {
    std::uint64_t records = 0;
    for (const shuffle::Run& run : runs) {
      records += run.end().index;
      count(counter::shuffled_bytes, run.end().offset);
    }
    count(counter::maps, planned_.plan().tasks.size());
    count(counter::reduces, options_.reducers);

    if (planned_.job().folds || planned_.combines()) {
      result_.counters.add(counter::map_output, result_.counters[counter::combine_input]);
      count(counter::combine_output, records);
    } else {
      count(counter::map_output, records);
    }
  }

  void count_reduce_input(std::span<const shuffle::Run> runs) {
    if (options_.reducers == 0) return;
    count(counter::reduce_input, 0);
    for (const shuffle::Run& run : runs) count(counter::reduce_input, run.end().index);
  }

  static std::uint64_t weight_of(std::span<const shuffle::Run> runs) {
    std::uint64_t weight = 0;
    for (const shuffle::Run& run : runs) weight += run.weight();
    return weight;
  }

  /// The runs must outlive the result.
  shuffle::Ranges cut(std::vector<shuffle::Run>& runs, shuffle::RecordFormat format,
                      const detail::GroupSize& group_size) {
    for (const shuffle::Run& run : runs)
      count(counter::spilled, run.extent.in_memory() ? 0 : run.end().index);
    count(counter::spilled, shuffle::compact(runs, store_, compaction(runs, format)));

    // In input order, a key does not start with the job's own, and there are no groups to keep
    // whole.
    const bool has_groups = format.order != shuffle::RecordFormat::Order::by_sequence;
    return {runs, format, range_weight(weight_of(runs), runs.size()),
            has_groups ? group_size : nullptr};
  }

  void write(std::vector<shuffle::Run> runs, shuffle::RecordFormat format,
             const detail::GroupSize& group_size, std::span<const PartTarget> targets,
             Destination& destination, bool is_main) {
    const shuffle::Ranges ranges = cut(runs, format, group_size);
    result_.seconds.cut += lap();

    run_reduce_phase(context_, {ranges, format, weight_of(runs), targets, destination, is_main});
    result_.seconds.reduce += lap();
  }

  shuffle::Compaction compaction(std::span<const shuffle::Run> runs,
                                 shuffle::RecordFormat format) const {
    // Each open run needs a window worth a read, and room for its largest record.
    std::size_t window = 4 * kib;
    for (const shuffle::Run& run : runs) {
      if (!run.extent.in_memory()) window = std::max(window, run.largest_record);
    }
    const std::size_t memory = 2 * budget_.run_bytes;
    std::size_t fan_in =
        store_.is_spilling() ? std::max<std::size_t>(memory / window, 8) : runs.size();
    if (options_.tuning.fan_in > 0) fan_in = options_.tuning.fan_in;
    return {format, std::max<std::size_t>(fan_in, 2), memory,
            [this] { options_.stop_if_cancelled(); }};
  }

  /// Small enough to sort in cache and to keep all threads busy, yet with a fair slice of each run.
  std::uint64_t range_weight(std::uint64_t total, std::size_t runs) const {
    if (options_.tuning.range_bytes > 0) return options_.tuning.range_bytes;
    const std::uint64_t slice = store_.is_spilling() ? 64 * kib : 16 * kib;
    const std::uint64_t shared_out =
        std::clamp<std::uint64_t>(total / (8 * budget_.threads), 256 * kib, 3 * mib);
    return std::min<std::uint64_t>(std::max(shared_out, runs * slice), budget_.run_bytes);
  }

  const StageRun& stage_;
  const PlannedJob& planned_;
  const Options& options_;
  const Budget& budget_;
  double lap_start_ = stage_.clock.now();
  Result result_;
  std::unique_ptr<OutputFormat> writer_;
  Budget::Shares shares_;
  shuffle::Store store_;
  NamedOutputs named_;
  StageContext context_;
};

}  // namespace

Result run_stage(const StageRun& stage) { return Execution(stage).run(); }

}  // namespace sheaf
