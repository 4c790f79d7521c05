#include "run/map_phase.hpp"

#include <algorithm>
#include <bit>
#include <map>

namespace sheaf {
namespace {

std::vector<Piece> pieces_of(const StepContext& context) {
  const PlannedJob& planned = context.planned;
  const std::uint64_t input_bytes = planned.plan().listing.bytes();
  const std::uint64_t size = context.allocation.piece_bytes(
      input_bytes, context.wrapper.keeps_output() ? 256 * mib : 0, planned.options().helping);
  const auto size_for = [&](const PlannedTask& task) {
    return planned.source_of(task.slices.front()).job.stateless ? size : 0;
  };
  const bool may_cut = size > 0 && std::ranges::any_of(planned.sources(), [](const Source& source) {
                         return source.job.stateless;
                       });
  CutFinder cuts = planned.cut_finder(may_cut ? size + size / 2 : UINT64_MAX);
  const auto leg_of = [&](const Slice& slice) {
    const bool may_relay = planned.source_of(slice).format->can_skim() &&
                           !context.wrapper.keeps_output() && planned.options().skip_bad == 0;
    return may_relay ? context.allocation.leg_bytes(slice.length, input_bytes) : 0;
  };
  return make_pieces(planned.plan(), size_for, std::bind_front(&CutFinder::can_cut, &cuts), leg_of);
}

/// Whether starting a second thread would take longer than all the work. A pipe has no size.
bool is_tiny(std::span<const Piece> pieces, const Plan& plan) {
  return pieces.size() == 1 && pieces.front().cost < 64 * kib &&
         plan.file_of(pieces.front().slices.front()).size > 0;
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

}  // namespace

MapPhase::MapPhase(const StepContext& context)
    : pieces(pieces_of(context)),
      workers(context.planned.options(),
              is_tiny(pieces, context.planned.plan()) ? 1 : context.allocation.map_workers,
              Progress::Phase::map, context.planned.plan().listing.bytes()),
      context_(context),
      shift_(64 - static_cast<unsigned>(std::bit_width(pieces.size()))),
      tolerance_(context.planned.options().skip_bad),
      pool_(context.allocation.pool_bytes) {
  for (const Piece& piece : pieces) {
    if (piece.is_leg)
      relays_.try_emplace(piece.slices.data(), context.planned, piece.slices.front(),
                          context.allocation.leg_memory());
  }
}

void MapPhase::run(std::vector<std::size_t> order,
                   const std::function<std::unique_ptr<MapOutputCollector>()>& make_collector) {
  order_ = std::move(order);
  interleave_legs(pieces, order_);
  context_.wrapper.schedule(order_, pieces);
  workers.run([&](std::uint32_t number) { work(number, *make_collector()); });
}

void MapPhase::work(std::uint32_t number, MapOutputCollector& output) {
  std::size_t index = 0;
  std::size_t unreported = 0;  // Small files would otherwise make the total a contended cache line.
  const auto on_read = [&](std::size_t bytes) {
    stop_if_abandoned(index);
    unreported += bytes;
    if (unreported >= 64 * kib) workers.advance(std::exchange(unreported, 0));
  };

  TaskState task;
  NamedOutputs::Sink named(context_.named, 'm', task);
  task.named = &named;
  task.stop_if_cancelled = [&] { stop_if_abandoned(index); };
  task.on_read = on_read;
  task.make_work_directory = context_.make_work_directory;
  std::optional<MapRunner> runner(std::in_place,
                                  BatchStream::Shared{context_.planned, tolerance_, idle_workers_,
                                                      context_.allocation, relays_},
                                  pool_, task,
                                  BatchStream::Hooks{on_read, [&] { output.before_batch(); }});

  std::vector<Span> spans;
  const auto timed = [&](const auto& call) {
    const double start = context_.clock.now();
    const Span::Work work = call();
    spans.push_back(
        {work, number, static_cast<std::uint32_t>(task.index), start, context_.clock.now()});
  };
  const auto take_piece = [&] {
    stop_if_abandoned(index);
    runner->enter(pieces[index]);
    named.start_piece(first_sequence(index));
    output.begin_piece(index);
    const Span::Work work = context_.wrapper.run(index, pieces[index], *runner, output.pairs());
    if (context_.planned.options().reducers == 0) runner->flush(output.pairs());
    output.end_piece(index);
    if (work == Span::Work::reuse) workers.advance(pieces[index].cost);
    return work;
  };

  try {
    for (std::size_t next = 0; (next = next_++) < order_.size();) {
      index = order_[next];
      for (timed(take_piece); pieces[index].is_continued; timed(take_piece)) ++index;
    }
  } catch (const Cancelled&) {
    throw;
  } catch (...) {
    workers.fail(index);
    return;
  }

  timed([&] {
    runner->flush(output.pairs());
    runner.reset();
    output.finish();
    named.finish();
    return Span::Work::flush;
  });
  ++idle_workers_;
  workers.advance(unreported);
  workers.add(task.counters, spans);
}

void MapPhase::stop_if_abandoned(std::size_t piece) const {
  workers.stop_if_cancelled();
  if (!workers.failed()) return;
  const std::size_t failed = workers.failed_rank();
  if (failed >= pieces.size() || failed < piece || pieces[failed].task != pieces[piece].task)
    throw Cancelled();
}

void MapPhase::finish() {
  workers.throw_if_failed();
  Result& result = context_.result;
  workers.add_to(result);
  context_.count(counter::maps, context_.planned.plan().tasks.size());
  context_.count(counter::reduces, context_.planned.options().reducers);
  if (context_.wrapper.keeps_output())
    result.counters.add(counter::reused, reused_tasks(result.spans));

  result.losses = tolerance_.losses();
  if (result.losses.empty()) return;
  context_.count(counter::skipped_places, result.losses.size());
  context_.count(counter::skipped_bytes, tolerance_.lost_bytes());
  context_.count(counter::skipped_ends, tolerance_.lost_ends());
}

}  // namespace sheaf
