#include "run/step.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/paths.hpp"
#include "output/directory_writer.hpp"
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

/// Whether the job's pairs are written in the order of their emits.
bool needs_no_shuffle(const PlannedJob& planned) {
  const PreparedJob& job = planned.job();
  const bool has_no_keys = job.map_key.kind == Kind::null && !planned.has_own_partitioner();
  return !job.reduce && !job.last_combine && !planned.combines() &&
         (planned.options().reducers == 0 || has_no_keys);
}

class Execution {
 public:
  explicit Execution(const StepRun& step)
      : step_(step),
        planned_(step.planned),
        options_(planned_.options()),
        writer_(make_writer()),
        allocation_(step.budget, needs()),
        store_(*options_.files, temporary_directory(options_), allocation_.store_bytes,
               std::min<std::size_t>(step.budget.threads, 8)),
        named_(options_, step.named.make_writer, store_,
               std::max<std::size_t>(allocation_.run_bytes / 2, 1)),
        context_{planned_, allocation_, step.clock, store_, named_, step.wrapper, result_} {
    if (!step.wrapper.keeps_output())
      context_.make_work_directory =
          std::bind_front(&Destination::make_work_directory, &step.named.destination);
  }

  Result run() && {
    step_.wrapper.start(planned_, allocation_);
    if (!writer_) {
      map_into_runs(context_);
    } else if (needs_no_shuffle(planned_)) {
      map_into_parts(context_, targets(), step_.main.destination);
      result_.seconds.map = lap();
    } else {
      map_and_reduce();
    }
    if (std::vector<shuffle::Run> runs = named_.take_runs(); !runs.empty())
      write(std::move(runs), NamedOutputs::format(named_.files().size()), named_.files(), false);

    if (writer_) finish_output();
    named_.add_counts(result_.counters);
    context_.count(counter::spilled_bytes, store_.spilled_bytes());
    result_.counters.check();
    return std::move(result_);
  }

 private:
  const std::vector<std::string>& directory_fields() const {
    return planned_.sources().front().directory_fields;
  }

  std::unique_ptr<OutputFormat> make_writer() const {
    if (!step_.main.make_writer) return nullptr;
    if (!directory_fields().empty() && step_.main.destination.is_stream())
      throw UsageError("--directory-by writes directories, so it needs -o DIR");
    std::unique_ptr<OutputFormat> writer = step_.main.make_writer("", planned_.writer_setup());
    return directory_fields().empty() ? std::move(writer) : directory_writer(std::move(writer));
  }

  void finish_output() {
    writer_->add_counts(result_.counters);
    std::string fields;
    for (const std::string& field : directory_fields()) fields += field + '\0';
    std::string format = writer_->recorded_format();
    if (planned_.writer_setup().value.has_decimal_commas) format += decimal_commas_line;
    for (const auto& [name, note] :
         {std::pair(format_file, format), {directory_fields_file, fields}}) {
      if (note.empty() || !planned_.options().writes_directory()) continue;
      const std::unique_ptr<OutputFile> file = step_.main.destination.create(std::string(name));
      file->append(note);
      file->close();
    }
  }

  Allocation::Needs needs() const {
    const PreparedJob& job = planned_.job();
    Allocation::Needs all{job.finish_fold || job.limit || (job.combine && job.combines_in_task),
                          memory_of(planned_.plan()) + step_.reserved_memory};
    for (const Source& source : planned_.sources())
      all.map_bytes = std::max(all.map_bytes, source.reading_bytes + source.working_bytes);
    if (writer_ && needs_no_shuffle(planned_)) {
      all.map_bytes += writer_->working_bytes();
    } else if (writer_) {
      all.reduce_bytes = writer_->working_bytes() + planned_.sources().front().working_bytes;
    }
    return all;
  }

  double lap() {
    const double now = step_.clock.now();
    return now - std::exchange(lap_start_, now);
  }

  std::vector<PartTarget> targets() const {
    std::vector<PartTarget> all;
    all.reserve(planned_.parts());
    for (std::uint32_t part = 0; part < planned_.parts(); ++part) {
      all.push_back({step_.wrapper.wants_part(part) ? writer_.get() : nullptr,
                     options_.plain_part_names
                         ? fmt::format("part-{:05}", part)
                         : part_name("part", options_.reducers == 0 ? 'm' : 'r', part),
                     !options_.empty_parts});
    }
    return all;
  }

  void map_and_reduce() {
    const shuffle::RecordFormat format = record_format(planned_);
    std::vector<shuffle::Run> runs = map_into_runs(context_);
    if (planned_.job().last_combine)
      runs = run_last_combine(context_, cut(runs, format, planned_.job().group_size));
    if (options_.reducers > 0) {
      context_.count(counter::reduce_input, 0);
      for (const shuffle::Run& run : runs) context_.count(counter::reduce_input, run.end().index);
    }
    result_.seconds.map = lap();
    write(std::move(runs), format, targets(), true);
  }

  /// The runs must outlive the result.
  MergeInput cut(std::vector<shuffle::Run>& runs, shuffle::RecordFormat format,
                 const GroupSize& group_size) {
    for (const shuffle::Run& run : runs)
      context_.count(counter::spilled, run.extent.in_memory() ? 0 : run.end().index);
    if (store_.is_spilling()) Buffer::release_free_memory();
    const auto limits = [&] { return allocation_.merge_limits(runs, store_.memory_left()); };
    const shuffle::Compaction how{limits(), format, [this] { options_.stop_if_cancelled(); }};
    context_.count(counter::spilled, shuffle::compact(runs, store_, how));
    shuffle::RangeLimits ranges = allocation_.range_limits(runs);
    if (!planned_.job().stateless_reducer) ranges.parts = 1;  // Each may be slow to start.
    // Compaction leaves fewer runs, which more workers may be able to hold open.
    return {{runs, format, ranges, group_size}, format, shuffle::weight_of(runs), limits().workers};
  }

  void write(std::vector<shuffle::Run> runs, shuffle::RecordFormat format,
             std::span<const PartTarget> targets, bool is_main) {
    MergeInput input = cut(runs, format, is_main ? planned_.job().group_size : nullptr);
    result_.seconds.cut += lap();
    run_reduce_phase(context_, {std::move(input), targets,
                                (is_main ? step_.main : step_.named).destination, is_main});
    result_.seconds.reduce += lap();
  }

  const StepRun& step_;
  const PlannedJob& planned_;
  const Options& options_;
  double lap_start_ = step_.clock.now();
  Result result_;
  std::unique_ptr<OutputFormat> writer_;
  Allocation allocation_;
  shuffle::Store store_;
  NamedOutputs named_;
  StepContext context_;
};

}  // namespace

void with_plan(const Step& step, const Options& options, const Registry& registry,
               const std::function<void(const PlannedJob&)>& use) {
  const Budget budget(options);
  with_threads(budget.threads,
               [&] { use(PlannedJob(step, options, registry, usual_input(registry, budget))); });
}

Result run_step(const StepRun& step) { return Execution(step).run(); }

}  // namespace sheaf
