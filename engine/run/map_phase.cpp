#include "run/map_phase.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "run/batch_stream.hpp"
#include "run/workers.hpp"
#include "sheaf/encoding.hpp"
#include "split/pieces.hpp"

namespace sheaf {
namespace {

using Order = shuffle::RecordFormat::Order;

detail::Partitioner make_partitioner(const detail::PreparedJob& job) {
  if (job.partitioner) {
    return [&job](std::string_view key, std::uint32_t parts) {
      const std::uint32_t part = job.partitioner(key, parts);
      if (part >= parts) throw Error(fmt::format("partition() chose part {} of {}", part, parts));
      return part;
    };
  }
  if (job.group_by == 0) {
    return [kind = job.map_key.kind](std::string_view key, std::uint32_t parts) {
      return hadoop_partition(hadoop_hash(kind, key), parts);
    };
  }
  // A group of one field goes where that field would go as a key, so a MapFile can find it.
  const Kind kind = job.group_by == 1 ? job.map_key.parts.front().kind : Kind::tuple;
  return [&job, kind](std::string_view key, std::uint32_t parts) {
    if (is_string(kind)) {
      return hadoop_partition(hadoop_hash(kind, Decoder(key).take_string()), parts);
    }
    const std::size_t size = tuple_prefix_size(job.map_key, job.group_by, key);
    return hadoop_partition(hadoop_hash(kind, key.substr(0, size)), parts);
  };
}

/// The size of a stateless mapper's pieces: small enough that workers finish together.
std::uint64_t piece_size(const PlannedJob& planned, const Budget& budget) {
  if (!planned.job().stateless) return 0;
  if (const std::size_t tuned = planned.options().tuning.piece_bytes) return tuned;
  if (budget.threads == 1) return 0;
  const std::uint64_t bytes = planned.plan().listing.bytes();
  return std::max<std::uint64_t>(256 * kib, bytes / (64 * budget.threads));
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
      Error(fmt::format("map task {} ({}): {}", task.index, place, error.what())));
}

class MapPhase {
 public:
  MapPhase(PlannedJob& planned, const Budget& budget, shuffle::Store& store)
      : planned_(planned),
        budget_(budget),
        pieces_(make_pieces(planned.plan(), piece_size(planned, budget),
                            [&](const Slice& slice) { return planned.can_cut(slice); })),
        order_(starting_order(pieces_)),
        partitioner_(planned.options().reducers > 0 ? make_partitioner(planned.job()) : nullptr),
        output_(record_format(planned), store, budget.run_bytes),
        tolerance_(planned.options().skip_bad),
        workers_(planned.options(), budget.threads, Progress::Phase::map,
                 planned.plan().listing.bytes()) {}

  std::vector<shuffle::Run> run(Result& result) {
    workers_.run([this] { work(); });
    std::vector<shuffle::Run> runs = output_.finish();
    workers_.throw_if_failed();

    result.counters.add(workers_.counters());
    result.counters.add(counter::bytes_read, static_cast<std::int64_t>(workers_.done()));
    result.losses = tolerance_.losses();
    if (!result.losses.empty()) {
      result.counters.add(counter::skipped_places, std::ssize(result.losses));
      result.counters.add(counter::skipped_bytes,
                          static_cast<std::int64_t>(tolerance_.lost_bytes()));
    }
    return runs;
  }

 private:
  /// After a failure, only earlier pieces of the same task go on: they may hold earlier damage.
  void stop_if_abandoned(std::size_t piece) const {
    workers_.stop_if_cancelled();
    if (!workers_.failed()) return;
    const std::size_t failed = workers_.failed_rank();
    if (failed >= pieces_.size() || failed < piece || pieces_[failed].task != pieces_[piece].task) {
      throw Cancelled();
    }
  }

  void work() {
    std::size_t piece = 0;
    std::size_t unreported = 0;
    shuffle::RunBuilder builder(output_, partitioner_);
    auto mapper = planned_.job().map_worker(builder, budget_.table_bytes);
    BatchStream batches({planned_, tolerance_, idle_workers_, budget_.read_bytes},
                        [&](std::size_t bytes) {
                          stop_if_abandoned(piece);
                          // Small files would otherwise make the total a contended cache line.
                          if ((unreported += bytes) >= 64 * kib)
                            workers_.advance(std::exchange(unreported, 0));
                        });
    detail::TaskState task;

    for (std::size_t next = 0; (next = next_piece_++) < order_.size();) {
      piece = order_[next];
      try {
        stop_if_abandoned(piece);
        map_piece(piece, *mapper, builder, batches, task);
      } catch (const Cancelled&) {
        throw;
      } catch (...) {
        workers_.fail(piece);
        return;
      }
    }
    const auto folded = static_cast<std::int64_t>(mapper->flush());
    mapper.reset();
    builder.finish();
    ++idle_workers_;

    workers_.advance(unreported);
    task.counters.add(counter::map_input, static_cast<std::int64_t>(batches.records()));
    if (planned_.job().folds) task.counters.add(counter::combine_input, folded);
    workers_.add(task.counters);
  }

  void map_piece(std::size_t index, detail::MapWorker& mapper, shuffle::RunBuilder& builder,
                 BatchStream& batches, detail::TaskState& task) {
    const Piece& piece = pieces_[index];
    const Plan& plan = planned_.plan();
    const PlannedTask& planned = plan.tasks[piece.task];
    task.index = piece.task;
    task.directory = planned.mapper_per_directory
                         ? plan.listing.directories[piece.slices.front().directory].path
                         : planned.directory;
    task.file.clear();

    // The piece is the top of each emit's sequence number, and a count is the rest.
    const auto piece_bits = static_cast<unsigned>(std::bit_width(pieces_.size()));
    const bool map_only = planned_.options().reducers == 0;
    builder.start_piece(std::uint64_t{index} << (64 - piece_bits),
                        map_only ? static_cast<std::uint32_t>(piece.task) : 0);
    batches.open(piece.ranges());
    try {
      mapper.map(task, batches);
      if (map_only) mapper.flush();
    } catch (const std::exception& error) {
      if (batches.has_failed() || !is_from_job(error)) throw;
      throw_with_place(task, error);
    }
    batches.close();
  }

  PlannedJob& planned_;
  const Budget& budget_;
  std::vector<Piece> pieces_;
  std::vector<std::size_t> order_;
  detail::Partitioner partitioner_;
  shuffle::MapOutput output_;
  Tolerance tolerance_;
  Workers workers_;
  std::atomic<std::size_t> next_piece_ = 0;
  alignas(64) std::atomic<std::size_t> idle_workers_ = 0;
};

}  // namespace

shuffle::RecordFormat record_format(const PlannedJob& planned) {
  const detail::PreparedJob& job = planned.job();
  const std::uint32_t reducers = planned.options().reducers;
  const auto parts =
      reducers > 0 ? reducers : static_cast<std::uint32_t>(planned.plan().tasks.size());
  if (job.folds) return {parts, Order::by_key};
  if (reducers == 0 || (job.map_key.kind == Kind::null && !job.reduce))
    return {parts, Order::by_sequence};
  return {parts, job.map_value.kind == Kind::null ? Order::by_key : Order::by_key_then_sequence};
}

std::vector<shuffle::Run> run_map_phase(PlannedJob& planned, const Budget& budget,
                                        shuffle::Store& store, Result& result) {
  return MapPhase(planned, budget, store).run(result);
}

}  // namespace sheaf
