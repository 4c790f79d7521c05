#pragma once

#include "sheaf/bytes.hpp"
#include "sheaf/options.hpp"

namespace sheaf {

/// What one thread does for print_in_order().
class PrintWorker {
 public:
  virtual ~PrintWorker() = default;
  /// Takes the next item, or returns false if none is left. One worker does so at a time.
  virtual bool take() = 0;
  /// Appends the text of that item, or of as much as take() got before it threw.
  virtual void print(Buffer& text) = 0;
};

/// Prints items to standard output in the order in which they were taken, on all cores. After a
/// failure it prints what came before, and throws.
void print_in_order(const Options& options,
                    const std::function<std::unique_ptr<PrintWorker>()>& make_worker);

}  // namespace sheaf
