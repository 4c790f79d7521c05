#pragma once

#include "sheaf/program.hpp"
#include "shuffle/sorter.hpp"

namespace sheaf {

/// Holds a map task's pairs and runs its combiner over them, on the thread that adds them. A pair
/// that equals the last one of its key is only counted, so most counting jobs fit whole.
class TaskCombiner final : public Collector {
 public:
  using Combine = std::function<void(PairSource& sorted, std::uint64_t count)>;

  /// `combine` is called whenever the pairs fill `memory`. `key_order` may be null.
  TaskCombiner(Combine combine, const KeyOrder* key_order, std::size_t memory);

  void add(std::string_view key, std::string_view value) override;
  void combine_now() override;

 private:
  /// A pair that waits until its slot is in the cache. It lies in `waiting_bytes_`.
  struct Waiting {
    std::uint64_t hash;
    std::uint32_t key_size;
    std::uint32_t value_size;
  };
  /// The last record of the last key that hashed here.
  struct Slot {
    std::uint32_t tag = 0;  // 0 for none.
    std::uint32_t offset = 0;
  };

  Slot& slot_of(std::uint64_t hash) {
    return reinterpret_cast<Slot*>(slots_.data())[(hash >> 32U) & (slot_count_ - 1)];
  }
  void clear_slots(std::size_t count);
  void take_waiting();
  void take(std::uint64_t hash, std::string_view key, std::string_view value);
  void grow_slots();

  Combine combine_;
  bool counts_repeats_;
  std::size_t memory_;
  shuffle::Sorter sorter_;

  std::vector<Waiting> waiting_;
  Buffer waiting_bytes_;
  Buffer slots_;  // For its huge pages.
  std::size_t slot_count_ = 0;
  Buffer bytes_;
  std::size_t records_ = 0;
  std::uint64_t pairs_ = 0;
};

}  // namespace sheaf
