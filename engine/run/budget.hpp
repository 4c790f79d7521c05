#pragma once

#include <cstddef>
#include <string>

#include "sheaf/options.hpp"

namespace sheaf {

/// How threads and --memory are shared out. Each worker gets fixed amounts, so none ever waits
/// for memory; what is left holds map output until that has to spill.
struct Budget {
  /// Throws UsageError if the memory is too little for the threads.
  explicit Budget(const Options& options);

  /// For map output. `reserved` is what the plan takes.
  std::size_t store_bytes(bool folds, std::size_t reserved) const;

  std::size_t threads;
  std::size_t memory;
  std::size_t read_bytes;
  std::size_t table_bytes;
  std::size_t run_bytes;  // The most for a run, a range, or a chunk of output.
};

/// --temp, or else the first place that is not in RAM: beside the output, $TMPDIR, /var/tmp.
std::string temporary_directory(const Options& options);

}  // namespace sheaf
