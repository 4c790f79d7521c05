#pragma once

#include <cstddef>
#include <string>

#include "sheaf/bytes.hpp"
#include "sheaf/options.hpp"

namespace sheaf {

/// How threads and --memory are shared out. Each worker gets fixed amounts, so none ever waits
/// for memory; what is left holds map output until that has to spill.
struct Budget {
  /// Throws UsageError if the memory is too little for the threads.
  explicit Budget(const Options& options);

  struct Needs {
    bool folds = false;
    std::size_t reserved = 0;  // For the plan, and the pairs of other stages.
    /// What each worker takes for codecs and the like, beyond its fixed amounts.
    std::size_t map_bytes = 0;
    std::size_t reduce_bytes = 0;
  };
  struct Shares {
    std::size_t map_workers = 0;  // Fewer than the threads only where their needs do not fit.
    std::size_t reduce_workers = 0;
    std::size_t store_bytes = 0;  // For map output.
  };
  Shares share_out(const Needs& needs) const;

  /// So many fit in half of the memory, or in what is allowed beyond it.
  std::size_t most_tasks() const { return (memory / 2 + 16 * mib) / task_bytes; }

  static constexpr std::size_t task_bytes = 320;  // What the plan and a run keep of each.

  std::size_t threads;
  std::size_t memory;
  std::size_t read_bytes;
  std::size_t table_bytes;
  std::size_t run_bytes;  // The most for a run, a range, or a chunk of output.
};

/// --temp, or else the first place that is not in RAM: beside the output, $TMPDIR, /var/tmp.
std::string temporary_directory(const Options& options);

}  // namespace sheaf
