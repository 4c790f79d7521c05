#include "run/part_writer.hpp"

#include <fmt/format.h>

namespace sheaf {

Part& Parts::acquire(const Turn& turn) {
  std::unique_lock lock(mutex_);
  Open& open = open_[turn.part];
  changed_.wait(lock, [&] { return abandoned_ || open.turn == turn.number; });
  if (abandoned_) throw Cancelled();
  lock.unlock();
  if (!open.part)
    open.part = format_.open(destination_, fmt::format("part-{}-{:05}", phase_, turn.part));
  return *open.part;
}

void Parts::release(const Turn& turn) {
  if (turn.is_last) acquire(turn).finish();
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
  parts_.format().encode(pairs, chunk_);
  records_ += pairs.size();
  if (chunk_.bytes.size() >= chunk_bytes_) append_chunk();
}

void PartWriter::append_chunk() {
  if (chunk_.bytes.empty()) return;
  parts_.format().seal(chunk_);
  parts_.acquire(turn_).append(chunk_);
  chunk_.clear();
}

void PartWriter::end() {
  write_copies();
  append_chunk();
  parts_.acquire(turn_);
  parts_.release(turn_);
}

}  // namespace sheaf
