#include "run/part_writer.hpp"

#include <fmt/format.h>

namespace sheaf {

std::string part_name(std::string_view stem, char phase, std::size_t number) {
  return fmt::format("{}-{}-{:05}", stem, phase, number);
}

Parts::Open& Parts::acquire(const Turn& turn) {
  std::unique_lock lock(mutex_);
  Open& open = open_[turn.part];
  changed_.wait(lock, [&] { return abandoned_ || open.turn == turn.number; });
  if (abandoned_) throw Cancelled();
  return open;
}

Part& Parts::opened(const Turn& turn, Open& open) const {
  if (!open.part) open.part = format(turn).open(output_, targets_[turn.part].name);
  return *open.part;
}

void Parts::release(const Turn& turn) {
  Open& open = acquire(turn);
  if (turn.is_last && (open.part || !targets_[turn.part].only_if_written))
    opened(turn, open).finish();
  const std::scoped_lock lock(mutex_);
  if (turn.is_last) {
    open_.erase(turn.part);
  } else {
    ++open_[turn.part].turn;
    changed_.notify_all();
  }
}

void Parts::abandon() {
  const std::scoped_lock lock(mutex_);
  abandoned_ = true;
  changed_.notify_all();
}

void PartWriter::add(std::string_view key, std::string_view value) {
  char* copy = copied_bytes_.allocate(key.size() + value.size());
  copy_bytes(copy_into_padded(copy, key), value);
  copies_.push_back({{copy, key.size()}, {copy + key.size(), value.size()}});
  if (copies_.size() == 256 || copied_bytes_.size() >= 16 * kib) write_copies();
}

void PartWriter::write_copies() {
  write(copies_);
  copies_.clear();
  copied_bytes_.clear();
}

void PartWriter::write(std::span<const Pair> pairs) {
  if (pairs.empty()) return;
  parts_.format(turn_).encode(pairs, chunk_);
  records_ += pairs.size();
  if (chunk_.bytes.size() >= chunk_bytes_) append_chunk();
}

void PartWriter::append_chunk() {
  if (chunk_.bytes.empty()) return;
  parts_.format(turn_).seal(chunk_);
  parts_.append(turn_, chunk_);
  chunk_.clear();
}

void PartWriter::end() {
  write_copies();
  append_chunk();
  parts_.release(turn_);
}

}  // namespace sheaf
