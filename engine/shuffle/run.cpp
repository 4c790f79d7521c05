#include "shuffle/run.hpp"

#include <algorithm>

namespace sheaf::shuffle {
namespace {

constexpr std::size_t write_size = 256 * kib;
constexpr std::size_t copy_prefetch_distance = 12;

/// The last mark from `low` on whose key is below `key`, or `low` if there is none. It gallops,
/// because the next bound is seldom far from the one before.
std::size_t last_mark_below(const Run& run, std::size_t low, std::string_view key,
                            RecordFormat format, Buffer& scratch) {
  const std::size_t size = format.key_order != nullptr ? run.largest_record : key.size();
  const auto is_below = [&](std::size_t mark) {
    return format.compare(run.key_at(mark, size, scratch), key) < 0;
  };
  std::size_t high = run.marks.size() - 1;
  std::size_t step = 4;
  for (; low + step < high && is_below(low + step); step *= 2) low += step;
  high = std::min(high, low + step);
  while (high - low > 1) {
    const std::size_t middle = low + (high - low) / 2;
    (is_below(middle) ? low : high) = middle;
  }
  return low;
}

}  // namespace

std::string_view Run::key_at(std::size_t mark, std::size_t size, Buffer& scratch) const {
  const std::uint64_t offset = marks[mark].position.offset;
  const std::size_t wanted = std::min({header_size + size, largest_record, end().offset - offset});
  return RecordRef(extent.read(offset, wanted, scratch).data()).key().substr(0, size);
}

std::vector<Position> Run::lower_bounds(std::span<const std::string> keys,
                                        RecordFormat format) const {
  std::vector<Position> bounds;
  bounds.reserve(keys.size());
  Buffer scratch;
  std::size_t mark = 0;
  Position position;
  for (const std::string& key : keys) {
    mark = last_mark_below(*this, mark, key, format, scratch);
    if (marks[mark].position.offset > position.offset) position = marks[mark].position;
    std::string_view rest =
        extent.read(position.offset, marks[mark + 1].position.offset - position.offset, scratch);
    while (!rest.empty()) {
      const RecordRef record(rest.data());
      __builtin_prefetch(rest.data() + 512);
      if (format.compare(record.key(), key) >= 0) break;
      rest.remove_prefix(record.size());
      position = {position.offset + record.size(), position.index + 1};
    }
    bounds.push_back(position);
  }
  return bounds;
}

std::uint64_t weight_of(std::span<const Run> runs) {
  std::uint64_t weight = 0;
  for (const Run& run : runs) weight += run.weight();
  return weight;
}

RunWriter::RunWriter(Extent extent, std::uint64_t weight, Buffer& scratch)
    : run_{extent, {}},
      // Marks on disk are fewer, since they take memory that the run itself does not.
      mark_spacing_(std::clamp<std::uint64_t>(weight / (extent.in_memory() ? 2048 : 512),
                                              std::min<std::uint64_t>(weight / 64, 4 * kib),
                                              256 * kib)),
      pending_(scratch) {
  pending_.clear();
}

void RunWriter::append(std::span<const RecordRef> records) {
  char* const memory = run_.extent.in_memory() ? run_.extent.memory() : nullptr;
  Run::Mark end = end_;
  std::size_t largest = run_.largest_record;
  for (std::size_t i = 0; i < records.size(); ++i) {
    records[std::min(i + copy_prefetch_distance, records.size() - 1)].prefetch();
    const RecordRef record = records[i];
    const std::string_view bytes = record.bytes();
    if (end.weight >= next_mark_) {
      run_.marks.push_back(end);
      next_mark_ = end.weight + mark_spacing_;
    }
    const std::uint64_t offset = end.position.offset;
    end = {{offset + bytes.size(), end.position.index + 1}, end.weight + weight_of(record)};
    largest = std::max(largest, bytes.size());
    if (record.has_blob()) run_.largest_blob = std::max(run_.largest_blob, Blob::of(record).size);
    if (memory != nullptr) {
      copy_into_padded(memory + offset, bytes);
    } else if (bytes.size() >= write_size) {
      flush(offset);
      run_.extent.write(offset, bytes);
    } else {
      pending_.append(bytes);
      if (pending_.size() >= write_size) flush(end.position.offset);
    }
  }
  end_ = end;
  run_.largest_record = largest;
}

void RunWriter::flush(std::uint64_t end_offset) {
  run_.extent.write(end_offset - pending_.size(), pending_.view());
  pending_.clear();
}

Run RunWriter::finish() && {
  flush(end_.position.offset);
  run_.marks.push_back(end_);
  run_.marks.shrink_to_fit();
  return std::move(run_);
}

}  // namespace sheaf::shuffle
