#include "shuffle/merger.hpp"

#include <algorithm>
#include <optional>

namespace sheaf::shuffle {

void Merger::open(std::span<const RunSlice> slices) {
  std::uint64_t cost = 0;
  for (const RunSlice& slice : slices) {
    cost += slice.end.offset - slice.begin.offset +
            (slice.end.index - slice.begin.index) * sort_overhead;
  }
  // Each slice gets a window in proportion to its size, so all tend to end at about the same key.
  const std::uint64_t rounds = cost / memory_ + 1;
  const auto share = [&](std::uint64_t amount) { return (amount + rounds - 1) / rounds; };
  const auto slot_count = [&](const RunSlice& slice) {
    return share(slice.end.index - slice.begin.index);
  };
  const auto space_size = [](const Cursor& cursor) {
    return cursor.unloaded.run->extent.in_memory() ? 0 : cursor.window_bytes + cache_line;
  };

  cursors_.clear();
  std::size_t space = 0;
  std::size_t slots = 0;
  for (const RunSlice& slice : slices) {
    if (slice.begin.index == slice.end.index) continue;
    Cursor& cursor = cursors_.emplace_back();
    cursor.unloaded = slice;
    cursor.window_bytes = std::max(header_size, share(slice.end.offset - slice.begin.offset));
    space += space_size(cursor);
    slots += slot_count(slice);
  }
  space_.clear();
  space_.reserve(space);
  if (slots_.size() < slots) slots_.resize(slots);
  RecordRef* next_slot = slots_.data();
  for (Cursor& cursor : cursors_) {
    cursor.space = {space_.extend(space_size(cursor)), space_size(cursor)};
    cursor.slots = {next_slot, slot_count(cursor.unloaded)};
    next_slot += cursor.slots.size();
  }
}

/// Bytes from the front of the slice that hold at least one whole record.
std::string_view Merger::read_window(Cursor& cursor) {
  const Extent& extent = cursor.unloaded.run->extent;
  const std::uint64_t offset = cursor.unloaded.begin.offset;
  const std::uint64_t left = cursor.unloaded.end.offset - offset;
  if (extent.in_memory()) return {extent.memory() + offset, left};

  const std::size_t size = std::min(left, cursor.window_bytes);
  const std::size_t lead =  // As in Input::peek.
      (extent.address + offset - std::bit_cast<std::uint64_t>(cursor.space.data())) % cache_line;
  char* start = cursor.space.data() + lead;
  extent.file->read_exactly(extent.address + offset, {start, size});
  const std::size_t first_size = RecordRef(start).size();
  if (first_size <= size) return {start, size};
  return extent.read(offset, first_size, cursor.large_record);
}

void Merger::load(Cursor& cursor) {
  const std::string_view window = read_window(cursor);
  std::size_t used = 0;
  std::size_t count = 0;
  while (count < cursor.slots.size() && used + header_size <= window.size()) {
    const RecordRef record(window.data() + used);
    RecordRef(record.start() + 1024).prefetch();
    if (used + record.size() > window.size()) break;
    used += record.size();
    cursor.slots[count++] = record;
  }
  cursor.loaded = cursor.slots.first(count);
  cursor.unloaded.begin.offset += used;
  cursor.unloaded.begin.index += count;
}

std::span<const RecordRef> Merger::next() {
  const auto before = [this](RecordRef left, RecordRef right) {
    return format_.before(left, right);
  };

  // Nothing that is still unloaded can come before the least of the windows' last records.
  std::optional<RecordRef> bound;
  const Cursor* least = nullptr;
  for (Cursor& cursor : cursors_) {
    if (cursor.loaded.empty() && cursor.has_unloaded()) load(cursor);
    if (cursor.has_unloaded() && (!bound || before(cursor.loaded.back(), *bound))) {
      bound = cursor.loaded.back();
      least = &cursor;
    }
  }
  round_.clear();
  std::size_t sources = 0;
  for (Cursor& cursor : cursors_) {
    std::span<RecordRef>& loaded = cursor.loaded;
    // One window goes on whole with no comparison, so even a faulty order makes progress.
    const bool is_whole = !bound || &cursor == least;
    if (loaded.empty() || (!is_whole && before(*bound, loaded.front()))) continue;
    const auto end = is_whole ? loaded.end() : std::ranges::upper_bound(loaded, *bound, before);
    round_.insert(round_.end(), loaded.begin(), end);
    loaded = {end, loaded.end()};
    ++sources;
  }
  return sources > 1 ? sorter_.sort(round_) : round_;
}

}  // namespace sheaf::shuffle
