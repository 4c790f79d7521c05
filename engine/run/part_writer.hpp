#pragma once

#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "run/destination.hpp"
#include "sheaf/detail/collector.hpp"

namespace sheaf {

/// Such as part-r-00000. `phase` is 'm' or 'r'.
std::string part_name(std::string_view stem, char phase, std::size_t number);

/// How and where one part is written.
struct PartTarget {
  const OutputFormat* format = nullptr;  // Null for a part that another process writes.
  std::string name;
  bool only_if_written = false;
};

/// A stretch of a part that one worker writes.
struct Turn {
  std::uint32_t part = 0;
  std::uint32_t number = 0;  // Among the turns of its part.
  bool is_last = true;
};

/// The parts that are being written. Workers encode their stretches at the same time and append
/// them in turn. Turns are handed out in order, so the earliest never waits.
class Parts {
 public:
  /// The targets must outlive it.
  Parts(std::span<const PartTarget> targets, Output& output) : targets_(targets), output_(output) {}

  const OutputFormat& format(const Turn& turn) const { return *targets_[turn.part].format; }
  /// Both wait for the turn. It is the caller's until release().
  void append(const Turn& turn, const Chunk& chunk) { opened(turn, acquire(turn)).append(chunk); }
  void release(const Turn& turn);
  /// Makes all who wait, now or later, throw Cancelled.
  void abandon();

 private:
  struct Open {
    std::unique_ptr<Part> part;
    std::uint32_t turn = 0;
  };

  Open& acquire(const Turn& turn);
  Part& opened(const Turn& turn, Open& open) const;

  std::span<const PartTarget> targets_;
  Output& output_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::uint32_t, Open> open_;
  bool abandoned_ = false;
};

/// One worker's way to the parts. It gathers a chunk, and waits for its turn only to append that.
class PartWriter final : public detail::Collector {
 public:
  PartWriter(Parts& parts, std::size_t chunk_bytes) : parts_(parts), chunk_bytes_(chunk_bytes) {}

  void begin(const Turn& turn) { turn_ = turn; }
  void add(std::string_view key, std::string_view value) override;
  void write(std::span<const Pair> pairs);
  void end();

  std::uint64_t records() const { return records_; }

 private:
  void write_copies();
  void append_chunk();

  Parts& parts_;
  std::size_t chunk_bytes_;
  Turn turn_;
  Chunk chunk_;
  std::vector<Pair> copies_;
  Arena copied_bytes_;
  std::uint64_t records_ = 0;
};

}  // namespace sheaf
