#include "run/lowest_pairs.hpp"
#include "run/map_phase.hpp"
#include "run/sorted_pairs.hpp"
#include "run/task_combiner.hpp"

namespace sheaf {
namespace {

class RunCollector final : public MapOutputCollector {
 public:
  RunCollector(const StepContext& context, MapPhase& phase, shuffle::MapOutput& output)
      : job_(context.planned.job()), phase_(phase), builder_(output) {
    if (job_.limit) {
      pairs_ = &lowest_.emplace(builder_, *job_.limit, context.allocation.table_bytes);
    } else if (job_.combine && job_.combines_in_task) {
      pairs_ = &combiner_.emplace(std::bind_front(&RunCollector::combine, this),
                                  job_.key_order.get(), context.allocation.table_bytes);
    }
  }

  Collector& pairs() override { return *pairs_; }
  /// With no partitioner, each task is a part.
  void begin_piece(std::size_t index) override {
    builder_.seek(phase_.first_sequence(index),
                  static_cast<std::uint32_t>(phase_.pieces[index].task));
    if (lowest_) lowest_->seek(phase_.first_sequence(index));
  }
  void end_piece(std::size_t /*index*/) override {
    pairs_->combine_now();
    builder_.end_piece();
  }
  void finish() override {
    if (lowest_) lowest_->flush();
    builder_.finish();
  }

 private:
  void combine(PairSource& sorted, std::uint64_t count) {
    TaskState task;
    task.stop_if_cancelled = [this] { phase_.stop_if_abandoned(); };
    task.counters.add(counter::combine_input, static_cast<std::int64_t>(count));
    reduce_groups(job_, job_.combine, task, sorted, builder_);
    phase_.workers.add(task.counters);
  }

  const PreparedJob& job_;
  MapPhase& phase_;
  shuffle::RunBuilder builder_;
  std::optional<LowestPairs> lowest_;
  std::optional<TaskCombiner> combiner_;
  Collector* pairs_ = &builder_;
};

class StagedPairs final : public PairSource {
 public:
  StagedPairs(shuffle::RecordFormat format, std::span<const shuffle::RecordRef> records)
      : batcher_(format), rest_(records) {}
  std::span<const Pair> next() override { return batcher_.take(rest_, std::nullopt); }

 private:
  PairBatcher batcher_;
  std::span<const shuffle::RecordRef> rest_;
};

void combine(const PlannedJob& planned, MapPhase& phase, std::span<const shuffle::RecordRef> sorted,
             std::uint64_t sequence, Collector& output) {
  const Reduce& combiner = planned.source_of(phase.piece_at(sequence).slices.front()).job.combine;
  StagedPairs pairs(record_format(planned), sorted);
  TaskState task;
  task.stop_if_cancelled = [&] { phase.stop_if_abandoned(); };
  task.counters.add(counter::combine_input, std::ssize(sorted));
  try {
    // A combiner may be a process, and is not worth starting for each of many tiny tasks.
    if (combiner && (phase.pieces.size() <= 256 || sorted.size() >= 4096)) {
      reduce_groups(planned.job(), combiner, task, pairs, output);
    } else {
      for (auto some = pairs.next(); !some.empty(); some = pairs.next()) {
        for (const Pair& pair : some) output.add(pair.key, pair.value);
      }
    }
  } catch (const Cancelled&) {
    throw;
  } catch (...) {
    phase.workers.fail();  // At once, since this may be on a helper that nobody waits for yet.
    throw;
  }
  phase.workers.add(task.counters);
}

}  // namespace

shuffle::RecordFormat record_format(const PlannedJob& planned) {
  using Order = shuffle::RecordFormat::Order;
  const PreparedJob& job = planned.job();
  const bool is_unordered =
      job.finish_fold || job.ignores_value_order || job.map_value.kind == Kind::null;
  return {planned.parts(), shuffle::RecordFormat::size_for(planned.parts()),
          is_unordered ? Order::by_key : Order::by_key_then_sequence, job.key_order.get()};
}

std::vector<shuffle::Run> map_into_runs(const StepContext& context) {
  const PlannedJob& planned = context.planned;
  MapPhase phase(context);
  shuffle::MapOutput output(record_format(planned), context.store, context.allocation.run_bytes);
  if (planned.options().reducers > 0) output.rules.partitioner = planned.job().partitioner;
  if (planned.combines() && !planned.job().combines_in_task)
    output.rules.combine = std::bind_front(combine, std::cref(planned), std::ref(phase));

  phase.run(starting_order(phase.pieces),
            [&] { return std::make_unique<RunCollector>(context, phase, output); });
  std::vector<shuffle::Run> runs;
  try {
    runs = output.finish();
  } catch (...) {
    phase.workers.fail();
  }
  phase.finish();

  std::uint64_t records = 0;
  for (const shuffle::Run& run : runs) {
    records += run.end().index;
    context.count(counter::shuffled_bytes, run.end().offset);
  }
  const bool combines = planned.job().finish_fold || planned.combines();
  context.count(combines ? counter::combine_output : counter::map_output, records);
  if (combines)
    context.result.counters.add(counter::map_output,
                                context.result.counters[counter::combine_input]);
  return runs;
}

}  // namespace sheaf
