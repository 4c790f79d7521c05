#pragma once

#include <tbb/task_group.h>

#include <deque>
#include <functional>
#include <memory>
#include <thread>

#include "sheaf/program.hpp"
#include "shuffle/ranges.hpp"
#include "shuffle/spares.hpp"

namespace sheaf {

/// Runs a reducer or combiner over the pairs, and returns the number of groups. An exception of its
/// own is made to say which key it met.
std::uint64_t reduce_groups(const PreparedJob& job, const Reduce& reduce, TaskState& task,
                            PairSource& pairs, Collector& output);

/// Turns sorted records into pairs, a batch at a time.
class PairBatcher {
 public:
  explicit PairBatcher(shuffle::RecordFormat format);

  /// Takes records from the front, of `part` alone if that is given. The pairs last until the next
  /// call.
  std::span<const Pair> take(std::span<const shuffle::RecordRef>& rest,
                             std::optional<std::uint32_t> part);
  /// Of the last batch.
  std::uint64_t weight() const { return weight_; }

 private:
  shuffle::RecordFormat format_;
  std::vector<Pair> pairs_;
  Buffer blob_;
  std::uint64_t weight_ = 0;
};

/// One worker's supply of pairs in order, over consecutive ranges and one part at a time. While
/// other workers are idle, they merge the ranges ahead.
class SortedPairs final : public PairSource {
 public:
  struct Shared {
    const shuffle::Ranges& ranges;
    shuffle::RecordFormat format;
    std::size_t merge_bytes = 0;
    shuffle::Spares<shuffle::Merger>& spares;
  };

  /// `on_advance` is told of the weight passed on, and throws to stop.
  SortedPairs(const Shared& shared, std::function<void(std::uint64_t)> on_advance);
  SortedPairs(const SortedPairs&) = delete;
  SortedPairs& operator=(const SortedPairs&) = delete;
  ~SortedPairs() noexcept override;

  void open(std::size_t first_range, std::size_t end_range);
  /// Makes next() end where this part does. Parts are asked for in order.
  void select(std::uint32_t part) { part_ = part; }
  std::span<const Pair> next() override;
  /// Leaves this worker's memory to those that are still busy.
  void retire() { shared_.spares.give(std::move(merger_)); }

 private:
  struct Ahead {
    std::unique_ptr<shuffle::Merger> merger;
    std::span<const shuffle::RecordRef> records;
    std::exception_ptr failure;
    tbb::task_group helper;
  };

  bool load_records();
  void merge_ahead();

  Shared shared_;
  std::function<void(std::uint64_t)> on_advance_;
  std::unique_ptr<shuffle::Merger> merger_;
  std::size_t next_range_ = 0;
  std::size_t end_range_ = 0;
  std::deque<Ahead> ahead_;
  std::uint32_t part_ = 0;
  std::thread::id worker_ = std::this_thread::get_id();

  std::span<const shuffle::RecordRef> records_;
  PairBatcher batcher_;
};

}  // namespace sheaf
