#pragma once

#include "run/batch_stream.hpp"
#include "sheaf/run.hpp"
#include "split/pieces.hpp"

namespace sheaf {

/// Reads and maps the pieces of one worker. It knows nothing of where their pairs go.
class MapRunner {
 public:
  /// `task` outlives it.
  MapRunner(const BatchStream::Shared& shared, MemoryPool& pool, TaskState& task,
            BatchStream::Hooks hooks);

  TaskState& task() { return task_; }
  /// Describes the piece in task(). Comes before map().
  void enter(const Piece& piece);
  /// A fold may hold pairs back until flush(), beyond this piece.
  void map(const Piece& piece, Collector& output);
  void flush(Collector& output);
  /// Whether the last piece had damage that was passed over.
  bool has_skipped() const { return batches_.has_skipped(); }

 private:
  const PlannedJob& planned_;
  const Allocation& allocation_;
  TaskState& task_;
  MemoryPool::Lease lease_;
  std::vector<std::unique_ptr<MapWorker>> workers_;  // One for each input.
  BatchStream batches_;
};

/// Stands between the map phase and its tasks, for the cache, the cluster stages and `check`. As it
/// is, it maps every piece. Threads use it at once.
class MapWrapper {
 public:
  virtual ~MapWrapper() = default;

  /// Whether it keeps map output beyond the run. The pieces are then the same on every machine.
  virtual bool keeps_output() const { return false; }
  virtual void start(const PlannedJob& /*planned*/, const Allocation& /*allocation*/) {}
  /// May change the order in which pieces start, or leave some out.
  virtual void schedule(std::vector<std::size_t>& /*order*/, std::span<const Piece> /*pieces*/) {}
  virtual bool wants_part(std::uint32_t /*part*/) const { return true; }

  /// Gives `output` the pairs of a piece, and says whether they were mapped or reused.
  virtual Span::Work run(std::size_t /*index*/, const Piece& piece, MapRunner& runner,
                         Collector& output) {
    runner.map(piece, output);
    return Span::Work::map;
  }
};

}  // namespace sheaf
