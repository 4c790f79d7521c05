#pragma once

#include <memory>
#include <mutex>
#include <vector>

namespace sheaf::shuffle {

/// Working memory that idle workers have given up. A busy worker that finds some here knows that
/// a core is free to help it, and that the help stays inside the budget.
template <class T>
class Spares {
 public:
  void give(std::unique_ptr<T> spare) {
    const std::scoped_lock lock(mutex_);
    spares_.push_back(std::move(spare));
  }

  /// Null if there is none.
  std::unique_ptr<T> take() {
    const std::scoped_lock lock(mutex_);
    if (spares_.empty()) return nullptr;
    std::unique_ptr<T> spare = std::move(spares_.back());
    spares_.pop_back();
    return spare;
  }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<T>> spares_;
};

}  // namespace sheaf::shuffle
