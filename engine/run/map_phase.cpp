#include "run/map_phase.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kept/tee.hpp"
#include "run/batch_stream.hpp"
#include "run/keys.hpp"
#include "run/sorted_pairs.hpp"
#include "run/workers.hpp"
#include "sheaf/detail/packed_key.hpp"
#include "split/pieces.hpp"

namespace sheaf {
namespace {

using Order = shuffle::RecordFormat::Order;

std::vector<Piece> pieces_of(const PlannedJob& planned, const Budget& budget, bool are_kept) {
  const Options& options = planned.options();
  // Small enough that the workers finish together.
  std::uint64_t share =
      std::max<std::uint64_t>(256 * kib, planned.plan().listing.bytes() / (64 * budget.threads));
  if (budget.threads == 1 || !options.helping) share = 0;
  if (are_kept) share = options.helping ? kept::piece_bytes : 0;
  if (options.tuning.piece_bytes > 0) share = options.tuning.piece_bytes;
  return make_pieces(
      planned.plan(),
      [&](const PlannedTask& task) {
        return planned.source_of(task.slices.front()).job.stateless ? share : 0;
      },
      [&](const Slice& slice) { return planned.why_not_cut(slice).empty(); });
}

/// Says where the mapper was when it threw `error`, which stays nested inside.
[[noreturn]] void throw_with_place(const detail::TaskState& task, const std::exception& error) {
  if (task.record != nullptr) {
    const std::string cause =
        fmt::format("{} (in the record {})", error.what(), excerpt(task.record->bytes));
    std::throw_with_nested(DataError(task.file, task.record->offset, cause));
  }
  const std::string& place = task.directory.empty() ? task.file : task.directory;
  std::throw_with_nested(
      JobError(fmt::format("map task {} ({}): {}", task.index, place, error.what())));
}

/// The tasks of which every piece was reused.
std::int64_t reused_tasks(std::span<const Span> spans) {
  std::map<std::uint32_t, bool> is_reused;
  for (const Span& span : spans) {
    if (span.work != Span::Work::flush)
      is_reused.try_emplace(span.item, true).first->second &= span.work == Span::Work::reuse;
  }
  return std::ranges::count(is_reused, true, [](const auto& task) { return task.second; });
}

void pass_pairs(detail::TaskState& /*task*/, detail::Groups& groups, detail::Collector& output) {
  while (groups.next_group()) {
    for (; groups.has_value(); groups.advance()) output.add(groups.pair().key, groups.pair().value);
  }
}

class StagedPairs final : public detail::PairSource {
 public:
  StagedPairs(shuffle::RecordFormat format, std::span<const shuffle::RecordRef> records)
      : batcher_(format), rest_(records) {}
  std::span<const Pair> next() override { return batcher_.take(rest_, std::nullopt); }

 private:
  PairBatcher batcher_;
  std::span<const shuffle::RecordRef> rest_;
};

class MapPhase {
 public:
  explicit MapPhase(const StageContext& context)
      : context_(context),
        planned_(context.planned),
        options_(planned_.options()),
        pieces_(pieces_of(planned_, context.budget, context.keeper != nullptr)),
        order_(starting_order(pieces_)),
        sequence_shift_(64 - static_cast<unsigned>(std::bit_width(pieces_.size()))),
        output_(record_format(planned_), context.store, context.budget.run_bytes),
        tolerance_(options_.skip_bad),
        workers_(options_, context.shares.map_workers, Progress::Phase::map,
                 planned_.plan().listing.bytes()) {
    if (options_.tuning.reverse_tasks) std::ranges::reverse(order_);
    if (options_.reducers > 0) output_.rules.partitioner = partitioner_of(planned_.job());
    if (planned_.combines()) output_.rules.combine = std::bind_front(&MapPhase::combine, this);
    if (options_.tuning.value_order > 0)
      output_.rules.reorder = [this](std::uint64_t sequence) { return reorder(sequence); };
  }

  std::vector<shuffle::Run> run() {
    workers_.run([this](std::uint32_t number) { Worker(*this, number).work(); });
    std::vector<shuffle::Run> runs;
    try {
      runs = output_.finish();
    } catch (...) {
      workers_.fail();
    }
    workers_.throw_if_failed();

    Result& result = context_.result;
    workers_.add_to(result);
    if (context_.keeper != nullptr)
      result.counters.add(counter::reused, reused_tasks(result.spans));
    result.losses = tolerance_.losses();
    if (!result.losses.empty()) {
      result.counters.add(counter::skipped_places, std::ssize(result.losses));
      result.counters.add(counter::skipped_bytes,
                          static_cast<std::int64_t>(tolerance_.lost_bytes()));
      result.counters.add(counter::skipped_ends, static_cast<std::int64_t>(tolerance_.lost_ends()));
    }
    return runs;
  }

 private:
  /// What one thread keeps from task to task.
  class Worker {
   public:
    Worker(MapPhase& phase, std::uint32_t number)
        : phase_(phase),
          number_(number),
          builder_(phase.output_),
          mappers_(phase.planned_.sources().size()),
          batches_({phase.planned_, phase.tolerance_, phase.idle_workers_,
                    phase.context_.budget.read_bytes},
                   [this](std::size_t bytes) { on_read(bytes); }),
          named_(phase.context_.named, 'm', task_) {
      task_.stop_if_cancelled = [this] { phase_.stop_if_abandoned(piece_); };
      task_.make_work_directory = phase.context_.make_work_directory;
    }

    void work() {
      for (std::size_t next = 0; (next = phase_.next_piece_++) < phase_.order_.size();) {
        piece_ = phase_.order_[next];
        try {
          phase_.stop_if_abandoned(piece_);
          take(phase_.pieces_[piece_]);
        } catch (const Cancelled&) {
          throw;
        } catch (...) {
          phase_.workers_.fail(piece_);
          return;
        }
      }
      const double start = phase_.context_.clock.now();
      for (std::size_t input = 0; input < mappers_.size(); ++input) flush(input);
      mappers_.clear();
      builder_.finish();
      named_.finish();
      note_span(Span::Work::flush, start);
      ++phase_.idle_workers_;
      phase_.workers_.advance(unreported_);
      phase_.workers_.add(task_.counters, spans_);
    }

   private:
    void note_span(Span::Work work, double start) {
      spans_.push_back({work, number_, static_cast<std::uint32_t>(task_.index), start,
                        phase_.context_.clock.now()});
    }

    void on_read(std::size_t bytes) {
      phase_.stop_if_abandoned(piece_);
      read_ += bytes;
      // Small files would otherwise make the total a contended cache line.
      unreported_ += bytes;
      if (unreported_ >= 64 * kib) phase_.workers_.advance(std::exchange(unreported_, 0));
    }

    void take(const Piece& piece) {
      const double start = phase_.context_.clock.now();
      kept::Keeper* const keeper = phase_.context_.keeper;
      kept::Errand errand = keeper != nullptr ? keeper->errand(piece_, piece) : kept::Errand{};
      if (errand.is_skipped) return;
      enter(piece);
      if (errand.reader) {
        errand.reader->replay(builder_, task_);
        phase_.workers_.advance(piece.cost);
      } else if (keeper != nullptr) {
        map_and_keep(piece, errand);
      } else {
        map(piece, phase_.options_.reducers == 0);
      }
      builder_.end_piece();
      note_span(errand.reader ? Span::Work::reuse : Span::Work::map, start);
    }

    void enter(const Piece& piece) {
      const Plan& plan = phase_.planned_.plan();
      const PlannedTask& planned = plan.tasks[piece.task];
      const Slice& first = piece.slices.front();
      task_.index = piece.task;
      task_.index_was_asked = false;
      task_.directory = planned.mapper_per_directory ? plan.unit_of(first) : planned.directory;
      task_.file.clear();
      task_.facts.clear();
      task_.has_one_file = planned.slices.size() == 1;
      task_.range = {first.offset, first.offset + first.length};
      task_.named = &named_;

      // The piece is the top of each emit's sequence number, and a count is the rest.
      const std::uint64_t sequence = std::uint64_t{piece_} << phase_.sequence_shift_;
      builder_.aim(sequence,
                   phase_.options_.reducers == 0 ? static_cast<std::uint32_t>(piece.task) : 0);
      named_.start_piece(sequence);
    }

    /// `stands_alone` empties the fold table at the end, so that no pair is left for a later piece.
    void map(const Piece& piece, bool stands_alone) {
      const Source& source = phase_.planned_.source_of(piece.slices.front());
      std::unique_ptr<detail::MapWorker>& mapper = mappers_[source.index];
      if (!mapper) {
        mapper = source.job.map_worker(
            phase_.context_.keeper != nullptr ? static_cast<detail::Collector&>(tee_) : builder_,
            {phase_.context_.budget.table_bytes / mappers_.size(),
             phase_.options_.tuning.combine_every});
      }
      batches_.open(piece.ranges());
      try {
        mapper->map(task_, batches_);
        if (stands_alone) flush(source.index);
      } catch (const std::exception& error) {
        if (batches_.has_failed() || !is_from_job(error)) throw;
        throw_with_place(task_, error);
      }
      batches_.close();
      if (batches_.grown_files() > 0)
        task_.counters.add(counter::grown_files, static_cast<std::int64_t>(batches_.grown_files()));
      task_.counters.add(counter::map_input, static_cast<std::int64_t>(batches_.records()));
      task_.counters.add(counter::bytes_read, static_cast<std::int64_t>(std::exchange(read_, 0)));
    }

    void map_and_keep(const Piece& piece, kept::Errand& errand) {
      const Counters earlier = std::exchange(task_.counters, {});

      tee_.aim(errand.writer.get(), errand.only_writes);
      task_.named = &tee_;
      map(piece, true);
      tee_.aim(nullptr, errand.only_writes);
      // What was skipped must be told again on each run.
      if (errand.writer && !batches_.has_skipped()) errand.finish(*errand.writer, task_);
      task_.counters.add(earlier);
    }

    void flush(std::size_t input) {
      if (!mappers_[input] || !phase_.planned_.job().folds) return;
      task_.counters.add(counter::combine_input,
                         static_cast<std::int64_t>(mappers_[input]->flush()));
    }

    MapPhase& phase_;
    std::uint32_t number_;
    std::size_t piece_ = 0;
    std::size_t unreported_ = 0;
    std::uint64_t read_ = 0;
    detail::TaskState task_;
    shuffle::RunBuilder builder_;
    std::vector<std::unique_ptr<detail::MapWorker>> mappers_;  // One for each input.
    BatchStream batches_;
    NamedOutputs::Sink named_;
    kept::Tee tee_{builder_, named_};
    std::vector<Span> spans_;
  };

  /// After a failure, only earlier pieces of the same task go on: they may hold earlier damage.
  void stop_if_abandoned(std::size_t piece) const {
    workers_.stop_if_cancelled();
    if (!workers_.failed()) return;
    const std::size_t failed = workers_.failed_rank();
    if (failed >= pieces_.size() || failed < piece || pieces_[failed].task != pieces_[piece].task)
      throw Cancelled();
  }

  const Source& source_at(std::uint64_t sequence) const {
    return planned_.source_of(pieces_[sequence >> sequence_shift_].slices.front());
  }

  void combine(std::span<const shuffle::RecordRef> sorted, std::uint64_t sequence,
               detail::Collector& output) {
    // A combiner may be a process, and is not worth starting for each of many tiny tasks.
    const bool is_worthwhile =
        pieces_.size() <= 256 || sorted.size() >= 4096 || options_.tuning.combine_every > 0;
    const detail::PreparedJob::Reduce& own = source_at(sequence).job.combine;
    const detail::PreparedJob::Reduce pass = pass_pairs;
    const detail::PreparedJob& job = planned_.job();
    const detail::GroupSize group_size = group_size_of(job);
    const std::size_t most =
        options_.tuning.combine_every > 0 ? options_.tuning.combine_every : sorted.size();
    detail::TaskState task;
    task.stop_if_cancelled = [this] { stop_if_abandoned(Workers::last_rank); };
    task.counters.add(counter::combine_input, std::ssize(sorted));
    try {
      for (std::size_t first = 0; first < sorted.size(); first += most) {
        StagedPairs pairs(output_.format(),
                          sorted.subspan(first, std::min(most, sorted.size() - first)));
        detail::Groups groups(pairs, group_size);
        reduce_groups(job, own && is_worthwhile ? own : pass, task, groups, output);
      }
    } catch (const Cancelled&) {
      throw;
    } catch (...) {
      workers_.fail();  // At once, since this may be on a helper that nobody waits for yet.
      throw;
    }
    workers_.add(task.counters);
  }

  /// The inputs of a join keep their order, which reducers may rely on.
  std::uint64_t reorder(std::uint64_t sequence) const {
    const std::uint64_t input = source_at(sequence).index;
    const std::uint64_t seed = options_.tuning.value_order;
    const std::uint64_t count = sequence & 0xffffffffU;
    const std::uint64_t place = (sequence >> sequence_shift_) << 32U | count;
    const std::uint64_t mixed = seed == 1 ? ~place : detail::PackedKey{place, seed >> 8U}.hash();
    return input << 56U | (mixed & (~std::uint64_t{0} >> 8U));
  }

  const StageContext& context_;
  const PlannedJob& planned_;
  const Options& options_;
  std::vector<Piece> pieces_;
  std::vector<std::size_t> order_;
  unsigned sequence_shift_;
  shuffle::MapOutput output_;
  Tolerance tolerance_;
  Workers workers_;
  std::atomic<std::size_t> next_piece_ = 0;
  std::atomic<std::size_t> idle_workers_ = 0;
};

}  // namespace

shuffle::RecordFormat record_format(const PlannedJob& planned) {
  const detail::PreparedJob& job = planned.job();
  const Options& options = planned.options();
  const auto parts = options.reducers > 0 ? options.reducers
                                          : static_cast<std::uint32_t>(planned.plan().tasks.size());
  Order order = Order::by_key_then_sequence;
  if (!job.folds && (options.reducers == 0 || (job.map_key.kind == Kind::null && !job.reduce))) {
    order = Order::by_sequence;
  } else if (options.tuning.value_order == 0 &&
             (job.folds || job.ignores_value_order || job.map_value.kind == Kind::null)) {
    order = Order::by_key;
  }
  return {parts, shuffle::RecordFormat::size_for(parts), order};
}

std::vector<shuffle::Run> run_map_phase(const StageContext& context) {
  return MapPhase(context).run();
}

}  // namespace sheaf
