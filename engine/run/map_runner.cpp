#include "run/map_runner.hpp"

#include <fmt/format.h>

#include "io/paths.hpp"
#include "run/workers.hpp"

namespace sheaf {
namespace {

/// Says where the mapper was when it threw `error`, which stays nested inside.
[[noreturn]] void throw_with_place(const TaskState& task, const Source& source,
                                   const BatchStream& batches, const std::exception& error) {
  if (task.record != nullptr) {
    Buffer record;
    if (const Type type = source.format->record_type(); source.has_own_bytes && type.layout) {
      type.layout->print(task.record->bytes, record);
    } else {
      record.assign(task.record->bytes);
    }
    std::string cause = error.what();
    if (source.has_bytes) cause += fmt::format(" (in the record {})", excerpt(record.view()));
    const std::uint64_t offset = task.record->offset;
    std::throw_with_nested(DataError(task.file, offset, cause, batches.line_at(offset)));
  }
  const std::string& place = task.directory.empty() ? task.file : task.directory;
  std::throw_with_nested(
      JobError(fmt::format("map task {} ({}): {}", task.index, place, error.what())));
}

std::string directory_above(const Plan& plan, const Piece& piece) {
  std::string above = plan.unit_of(piece.slices.front());
  for (const Slice& slice : piece.slices) {
    while (above != parent_of(above) && !is_within(plan.unit_of(slice), above))
      above = std::string(parent_of(above));
  }
  return above;
}

}  // namespace

MapRunner::MapRunner(const BatchStream::Shared& shared, MemoryPool& pool, TaskState& task,
                     BatchStream::Hooks hooks)
    : planned_(shared.job),
      allocation_(shared.allocation),
      task_(task),
      lease_(pool),
      workers_(planned_.sources().size()),
      batches_(shared, task, lease_, std::move(hooks)) {
  // A long record is copied on its way to the shuffle, and a buffer doubles as it grows.
  task.reserve = [this](std::size_t bytes) {
    if (bytes > allocation_.run_bytes) lease_.grow_to(3 * bytes, task_.stop_if_cancelled);
  };
}

void MapRunner::enter(const Piece& piece) {
  const PlannedTask& planned = planned_.plan().tasks[piece.task];
  const Slice& first = piece.slices.front();
  task_.index = piece.task;
  task_.index_was_asked = false;
  task_.directory =
      planned.mapper_per_directory ? planned_.plan().unit_of(first) : planned.directory;
  task_.common_directory =
      task_.directory.empty() ? directory_above(planned_.plan(), piece) : task_.directory;
  task_.file.clear();
  task_.facts.clear();
  task_.has_one_file = planned.slices.size() == 1;
  task_.range = {first.offset, first.offset + first.length};
}

void MapRunner::map(const Piece& piece, Collector& output) {
  const Source& source = planned_.source_of(piece.slices.front());
  std::unique_ptr<MapWorker>& worker = workers_[source.index];
  if (!worker) worker = source.job.map_worker({allocation_.table_bytes / workers_.size()});

  batches_.open(piece);
  try {
    worker->map(task_, batches_, output);
  } catch (const std::exception& error) {
    if (batches_.has_failed() || !is_from_job(error)) throw;
    throw_with_place(task_, source, batches_, error);
  }
  batches_.close();
  batches_.add_counts(task_.counters);
}

void MapRunner::flush(Collector& output) {
  if (!planned_.job().finish_fold) return;
  for (const std::unique_ptr<MapWorker>& worker : workers_) {
    if (worker)
      task_.counters.add(counter::combine_input, static_cast<std::int64_t>(worker->flush(output)));
  }
}

}  // namespace sheaf
