#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <vector>

#include "sheaf/writer.hpp"
#include "shuffle/store.hpp"

namespace sheaf {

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

/// Writes the chunks of each part in the order of their turns, whichever is ready first. No worker
/// waits for a turn. An early chunk is parked, in memory or else on disk, and whoever completes the
/// turn before it writes it. A worker waits only if chunks come faster than the file takes them.
class OrderedSink {
 public:
  struct Limits {
    std::size_t workers = 1;
    std::size_t chunk_bytes = 0;
    std::size_t parked_bytes = 0;  // In memory, for each worker.
  };

  /// All three must outlive it.
  OrderedSink(std::span<const PartTarget> targets, Output& output, shuffle::Store& overflow,
              Limits limits)
      : targets_(targets), output_(output), overflow_(overflow), limits_(limits) {}

  const OutputFormat* format(const Turn& turn) const { return targets_[turn.part].format; }
  std::size_t chunk_bytes() const { return limits_.chunk_bytes; }
  /// Whether a long pair has made the buffer too large to keep for the next chunk.
  bool is_oversized(const Buffer& buffer) const {
    return buffer.capacity() > 2 * limits_.parked_bytes + 256 * kib;
  }

  /// Takes a sealed chunk, which may be empty, and leaves it cleared. Threads call it at once.
  void submit(const Turn& turn, Chunk& chunk, bool ends_turn);

 private:
  using Lock = std::unique_lock<std::mutex>;
  enum class Ending : std::uint8_t { nothing, turn, part };

  struct Parked {
    Chunk chunk;
    Ending ending;
    std::size_t size = 0;
    shuffle::Extent spilled{};  // Where its bytes are, if not in the chunk.
  };

  struct OpenPart {
    std::unique_ptr<Part> part;
    std::uint32_t turn = 0;
    bool is_busy = false;  // A worker is writing to it.
    std::multimap<std::uint32_t, Parked> parked;
    std::uint64_t parked_bytes = 0;
    std::uint64_t most_parked = 0;  // While it is busy.
  };

  Parked park(Lock& lock, Chunk& chunk, Ending ending);
  void write_parked(Lock& lock, std::uint32_t number, OpenPart& open);
  void write(Lock& lock, std::uint32_t number, OpenPart& open,
             const std::function<const Chunk&()>& load, Ending ending);

  std::span<const PartTarget> targets_;
  Output& output_;
  shuffle::Store& overflow_;
  Limits limits_;

  std::mutex mutex_;
  std::condition_variable has_room_;
  std::map<std::uint32_t, OpenPart> open_;
  std::size_t memory_ = 0;  // Of the parked chunks.
  std::vector<Buffer> spares_;
  std::exception_ptr failure_;
};

}  // namespace sheaf
