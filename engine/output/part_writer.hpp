#pragma once

#include <string>
#include <vector>

#include "output/ordered_sink.hpp"
#include "sheaf/program.hpp"

namespace sheaf {

/// Such as part-r-00000. `phase` is 'm' or 'r'.
std::string part_name(std::string_view stem, char phase, std::size_t number);

/// Encodes one worker's pairs into chunks, and hands them to the sink.
class PartWriter final : public Collector {
 public:
  explicit PartWriter(OrderedSink& sink) : sink_(sink) {}

  void begin(const Turn& turn) { turn_ = turn; }
  void add(std::string_view key, std::string_view value) override;
  void write(std::span<const Pair> pairs);
  /// Hands over what it holds, however little that is.
  void flush(bool ends_turn);

  std::uint64_t records() const { return records_ + copies_.size(); }

 private:
  void write_copies();

  OrderedSink& sink_;
  Turn turn_;
  Chunk chunk_;
  std::vector<Pair> copies_;
  Arena copied_bytes_;
  std::uint64_t records_ = 0;
};

}  // namespace sheaf
