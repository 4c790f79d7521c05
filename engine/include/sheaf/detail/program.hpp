#pragma once

// A job with its types erased: all that the engine sees of it.

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "sheaf/detail/collector.hpp"
#include "sheaf/detail/groups.hpp"
#include "sheaf/flags.hpp"
#include "sheaf/setup.hpp"
#include "sheaf/task.hpp"

namespace sheaf::detail {

struct FileBatch : Batch {
  std::string starts_file;  // The path, on a file's first batch. Every file has one.
};

class BatchSource {
 public:
  virtual ~BatchSource() = default;
  /// Lasts until the next call. Null at the end.
  virtual const FileBatch* next() = 0;
};

/// The map side of one worker. It lives across that worker's tasks.
class MapWorker {
 public:
  virtual ~MapWorker() = default;
  /// Runs a fresh mapper over all of the batches.
  virtual void map(TaskState& task, BatchSource& batches) = 0;
  /// Passes on what a fold holds, and returns the number of emits since the last flush.
  virtual std::uint64_t flush() = 0;
};

/// A job that is ready to run. Threads use it at once.
struct PreparedJob {
  ReadRequest request;
  bool has_settings = false;
  bool stateless = false;
  bool whole_directory = false;
  std::function<std::unique_ptr<MapWorker>(Collector& shuffle, FoldLimits limits)> map_worker;

  Type map_key;
  Type map_value;
  bool folds = false;
  std::size_t group_by = 0;  // Leading parts of a tuple key; 0 for the whole key.
  Partitioner partitioner;   // Unset: Hadoop's hash of the group.

  using Reduce = std::function<void(TaskState& task, Groups& groups, Collector& output)>;
  /// Runs a fresh reducer over all of the groups. Unset: pairs are written as they are.
  Reduce reduce;
  /// Finishes a fold with no reducer.
  Reduce write_totals;
  /// The same for a combiner, whose output goes back into the shuffle.
  Reduce combine;
  /// The combiner again, where no reducer follows it. It runs once over all the values of each key,
  /// so that the output does not show how often it ran before.
  Reduce last_combine;
  bool has_reducer = false;
  bool ignores_value_order = false;
  bool reduces_in_pieces = true;
  Type output_key;
  Type output_value;
};

class Program {
 public:
  virtual ~Program() = default;
  virtual std::unique_ptr<Program> clone() const = 0;
  virtual std::string input_name() const = 0;
  virtual void declare(Flags& flags) = 0;
  virtual PreparedJob prepare(Setup& setup) const = 0;
};

}  // namespace sheaf::detail
