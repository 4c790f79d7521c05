#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "sheaf/counters.hpp"
#include "sheaf/encoding.hpp"
#include "sheaf/reader.hpp"

namespace sheaf {

/// One worker's way to the job's named outputs.
class NamedSink {
 public:
  virtual ~NamedSink() = default;
  /// The number of this task's file of that name.
  virtual std::uint32_t open(std::string_view name, const Type& key, const Type& value) = 0;
  virtual void add(std::uint32_t file, std::string_view key, std::string_view value) = 0;
};

/// Where a worker is. The engine and the map loop keep it current.
struct TaskState {
  std::size_t index = 0;
  bool index_was_asked = false;
  std::string directory;
  std::string common_directory;
  std::string file;
  Input::Range range;
  bool has_one_file = false;
  const Batch::Item* record = nullptr;
  Counters counters;
  std::vector<std::string> facts;
  NamedSink* named = nullptr;
  std::string work_directory;
  /// Is given the last one, which it may use again if that is still empty.
  std::function<std::string(const std::string&)> make_work_directory;
  std::function<void()> stop_if_cancelled;
  /// For a mapper that reads its files itself: adds to the progress that is shown.
  std::function<void(std::size_t bytes)> on_read;
  /// To be called before a buffer grows to this size. It may wait until other workers have freed
  /// theirs.
  std::function<void(std::size_t bytes)> reserve = [](std::size_t /*bytes*/) {};
};

/// Writes pairs to a file of their own, past the shuffle and in the order of the calls.
/// It lasts as long as the mapper or reducer that opened it.
template <class K, class V = Null>
class NamedOutput {
 public:
  NamedOutput(NamedSink& sink, std::string_view name)
      : sink_(&sink), file_(sink.open(name, Encoding<K>::type(), Encoding<V>::type())) {}

  void operator()(const Argument<K>& key, const Argument<V>& value = {}) {
    sink_->add(file_, encode<K>(key, key_scratch_), encode<V>(value, value_scratch_));
  }

 private:
  NamedSink* sink_;
  std::uint32_t file_;
  Buffer key_scratch_;
  Buffer value_scratch_;
};

/// What a mapper or reducer may know about its work. It outlives the instance that it is given to,
/// and belongs to that instance's thread.
class Task {
 public:
  explicit Task(TaskState& state) : state_(&state) {}

  /// The number of the map task, in path order, or of the reducer's part.
  std::size_t index() const {
    state_->index_was_asked = true;
    return state_->index;
  }
  /// The task's directory, which under --depth is the top of its tree. Empty for a reducer, and for
  /// a task that mixes directories.
  const std::string& directory() const { return state_->directory; }
  /// The same or, for a task that mixes directories, the nearest one above them all.
  const std::string& common_directory() const { return state_->common_directory; }
  /// The path of the file being read. The string changes with the file.
  const std::string& file() const { return state_->file; }
  /// Where the current record starts in its file, after any decompression.
  std::uint64_t offset() const { return state_->record != nullptr ? state_->record->offset : 0; }
  /// For a mapper that takes a whole batch: says which record it is at, for offset() and errors.
  void set_record(const Batch::Item& record) const { state_->record = &record; }

  /// The task's bytes of file(), if that is the only file that it reads.
  std::optional<Input::Range> only_range() const {
    return state_->has_one_file ? std::optional(state_->range) : std::nullopt;
  }

  /// Throws for the name of one of sheaf's own counters.
  void count(std::string_view counter, std::int64_t amount = 1) const;

  /// A cache reuses this task's output only while Setup::still_holds accepts the fact.
  void depends_on(std::string fact) const { state_->facts.push_back(std::move(fact)); }

  /// An empty directory whose files join the job's output when that is committed. Empty where they
  /// could not: with no output directory, with a cache, in stages and in a combiner.
  const std::string& make_work_directory() const;

  /// The file NAME-m-00000 or NAME-r-00000 of this task. It is made only if something is written.
  template <class K, class V = Null>
  NamedOutput<K, V> output(std::string_view name) const {
    if (state_->named == nullptr) refuse_output();
    return {*state_->named, name};
  }

  /// Throws Cancelled if the job has failed or was interrupted. For code that waits or runs long.
  void stop_if_cancelled() const { state_->stop_if_cancelled(); }

  /// As TaskState::reserve, for a buffer that one long record makes large.
  void reserve(std::size_t bytes) const { state_->reserve(bytes); }

 private:
  [[noreturn]] static void refuse_output();

  TaskState* state_;
};

}  // namespace sheaf
