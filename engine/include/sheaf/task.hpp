#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "sheaf/counters.hpp"
#include "sheaf/reader.hpp"

namespace sheaf {

namespace detail {

/// Where a worker is. The engine and the map loop keep it current.
struct TaskState {
  std::size_t index = 0;
  std::string directory;
  std::string file;
  const Batch::Item* record = nullptr;
  Counters counters;
};

}  // namespace detail

/// What a mapper or reducer may know about its work. It outlives the instance that it is given to,
/// and belongs to that instance's thread.
class Task {
 public:
  explicit Task(detail::TaskState& state) : state_(&state) {}

  /// The number of the map task, in path order, or of the reducer's part.
  std::size_t index() const { return state_->index; }
  /// The task's directory. Empty for a reducer, and for a task that mixes directories.
  const std::string& directory() const { return state_->directory; }
  /// The path of the file being read. The string changes with the file.
  const std::string& file() const { return state_->file; }
  /// Where the current record starts in its file, after any decompression.
  std::uint64_t offset() const { return state_->record != nullptr ? state_->record->offset : 0; }

  void count(std::string_view counter, std::int64_t amount = 1) const {
    state_->counters.add(counter, amount);
  }

 private:
  detail::TaskState* state_;
};

}  // namespace sheaf
