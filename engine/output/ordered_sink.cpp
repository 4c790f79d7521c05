#include "output/ordered_sink.hpp"

namespace sheaf {

void OrderedSink::submit(const Turn& turn, Chunk& chunk, bool ends_turn) {
  Ending ending = turn.is_last ? Ending::part : Ending::turn;
  if (!ends_turn) ending = Ending::nothing;

  Lock lock(mutex_);
  OpenPart& open = open_[turn.part];
  has_room_.wait(
      lock, [&] { return failure_ || !open.is_busy || open.parked_bytes <= open.most_parked; });
  if (failure_) std::rethrow_exception(failure_);

  if (open.is_busy || open.turn != turn.number) {
    open.parked_bytes += chunk.bytes.size();
    open.parked.emplace(turn.number, park(lock, chunk, ending));
  } else {
    open.most_parked = open.parked_bytes + limits_.workers * limits_.chunk_bytes;
    write(lock, turn.part, open, [&]() -> const Chunk& { return chunk; }, ending);
  }
  chunk.clear();
  if (open.is_busy) return;

  while (!open.parked.empty() && open.parked.begin()->first == open.turn)
    write_parked(lock, turn.part, open);
  if (open.turn == UINT32_MAX) open_.erase(turn.part);
  has_room_.notify_all();
}

OrderedSink::Parked OrderedSink::park(Lock& lock, Chunk& chunk, Ending ending) {
  Parked parked{{.bytes = {}, .scratch = {}, .notes = std::move(chunk.notes), .tools = {}},
                ending,
                chunk.bytes.size()};
  Buffer& bytes = parked.chunk.bytes;
  if (parked.size == 0) return parked;

  if (memory_ + parked.size > limits_.workers * limits_.parked_bytes) {
    lock.unlock();
    parked.spilled = overflow_.allocate_disk(parked.size);
    parked.spilled.write(0, chunk.bytes.view());
    lock.lock();
  } else if (parked.size < chunk.bytes.capacity() / 8) {
    bytes.assign(chunk.bytes.view());
  } else {
    bytes.swap(chunk.bytes);
    if (!spares_.empty()) {
      chunk.bytes.swap(spares_.back());
      spares_.pop_back();
    }
  }
  memory_ += bytes.capacity();
  return parked;
}

void OrderedSink::write_parked(Lock& lock, std::uint32_t number, OpenPart& open) {
  Parked parked = std::move(open.parked.extract(open.parked.begin()).mapped());
  Buffer& bytes = parked.chunk.bytes;
  const std::size_t memory = bytes.capacity();
  const auto load = [&]() -> const Chunk& {
    if (File* const file = parked.spilled.file) {
      file->read_exactly(parked.spilled.address, {bytes.extend(parked.size), parked.size});
      file->advise(File::Hint::no_longer_needed, parked.spilled.address, parked.size);
    }
    return parked.chunk;
  };
  write(lock, number, open, load, parked.ending);

  memory_ -= memory;
  open.parked_bytes -= parked.size;
  if (spares_.size() < limits_.workers && memory >= 64 * kib && !is_oversized(bytes))
    spares_.push_back(std::move(bytes));
  has_room_.notify_one();
}

void OrderedSink::write(Lock& lock, std::uint32_t number, OpenPart& open,
                        const std::function<const Chunk&()>& load, Ending ending) {
  const PartTarget& target = targets_[number];
  open.is_busy = true;
  lock.unlock();
  try {
    const Chunk& chunk = load();
    const bool is_due = !chunk.bytes.empty() || (ending == Ending::part && !target.only_if_written);
    if (!open.part && is_due) open.part = target.format->open(output_, target.name);
    if (!chunk.bytes.empty()) open.part->append(chunk);
    if (open.part && ending == Ending::part) std::exchange(open.part, nullptr)->finish();
  } catch (...) {
    lock.lock();
    failure_ = std::current_exception();
    has_room_.notify_all();
    throw;
  }
  lock.lock();
  open.is_busy = false;
  if (ending != Ending::nothing) open.turn = ending == Ending::part ? UINT32_MAX : open.turn + 1;
}

}  // namespace sheaf
