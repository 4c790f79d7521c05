#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "kept/task_file.hpp"
#include "prepare/planned_job.hpp"
#include "split/pieces.hpp"

namespace sheaf::kept {

/// The size of a stateless mapper's pieces where they are kept. It is fixed, so that they are the
/// same on every machine.
inline constexpr std::uint64_t piece_bytes = 256 * mib;

/// What is to be done with one piece of the map phase. With neither a reader nor a writer, it is
/// mapped as usual.
struct Errand {
  bool is_skipped = false;
  std::optional<TaskFileReader> reader{};
  std::unique_ptr<TaskFileWriter> writer{};
  bool only_writes = false;  // The pairs do not also go on to this run's shuffle.
  /// Called once the piece is mapped, to publish what the writer holds.
  std::function<void(TaskFileWriter&, const detail::TaskState&)> finish{};
};

/// Keeps the output of map tasks beyond a run: in a cache, or between the stages on a cluster.
/// Threads use it at once.
class Keeper {
 public:
  virtual ~Keeper() = default;
  virtual void start(const PlannedJob& planned, const Budget& budget) = 0;
  virtual Errand errand(std::size_t index, const Piece& piece) = 0;
  virtual bool wants_part(std::uint32_t /*part*/) const { return true; }
};

/// Options::cache. It trims the directory when it is destroyed.
std::unique_ptr<Keeper> cache(const Job& job, const Options& options);

}  // namespace sheaf::kept
