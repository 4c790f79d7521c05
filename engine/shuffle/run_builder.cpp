#include "shuffle/run_builder.hpp"

#include <algorithm>

#include <tbb/task_arena.h>

namespace sheaf::shuffle {
namespace {

/// From this size on, a value in memory is cheaper to leave in place than to move with its key.
constexpr std::size_t least_blob = 384;

}  // namespace

std::size_t MapOutput::run_bytes() const {
  const std::uint64_t wanted = store_.is_spilling()
                                   ? std::max<std::uint64_t>(16 * mib, sealed_bytes_ / 32)
                                   : std::max<std::uint64_t>(6 * mib, sealed_bytes_ / 128);
  return std::min<std::uint64_t>(wanted, max_run_bytes_);
}

void MapOutput::seal(Staging& staging, bool may_combine) {
  if (staging.count == 0) return;
  staging.records.resize(staging.count);
  const char* next = staging.bytes.data();
  for (RecordRef& record : staging.records) {
    __builtin_prefetch(next + 1024);
    record = RecordRef(next);
    next += record.size();
  }
  if (may_combine && rules.combine) {
    combine(staging);
  } else {
    write_run(staging);
  }
  staging.bytes.clear();
  staging.stretches.clear();
  staging.count = staging.blob_bytes = 0;
  if (staging.bytes.capacity() > 3 * max_run_bytes_) staging.bytes = {};  // A long key grew it.
}

/// The emits of other workers belong between two stretches, so each is combined on its own, and
/// its output takes its place in the order.
void MapOutput::combine(Staging& staging) {
  RunBuilder combined(*this, false);
  staging.stretches.push_back({staging.count});
  for (std::size_t i = 0; i + 1 < staging.stretches.size(); ++i) {
    const Staging::Stretch stretch = staging.stretches[i];
    const std::size_t count = staging.stretches[i + 1].first_record - stretch.first_record;
    if (count == 0) continue;
    combined.seek(stretch.first_sequence, 0);
    rules.combine(
        staging.sorter.sort(std::span(staging.records).subspan(stretch.first_record, count)),
        stretch.first_sequence, combined);
  }
  combined.finish();
}

void MapOutput::write_run(Staging& staging) {
  const std::size_t size = staging.bytes.size();
  RunWriter writer(store_.allocate(size + Buffer::padding),
                   size + staging.count * sort_overhead + staging.blob_bytes, staging.write_buffer);
  writer.append(staging.sorter.sort(staging.records));
  Run run = std::move(writer).finish();
  run.first_sequence = staging.first_sequence;

  sealed_bytes_ += size;
  const std::scoped_lock lock(mutex_);
  runs_.push_back(std::move(run));
}

void MapOutput::seal_soon(std::unique_ptr<Staging>& staging) {
  std::unique_ptr<Staging> spare = spares_.take();
  if (!spare) {
    seal(*staging);
    return;
  }
  spare.swap(staging);
  // Shared only because a TBB task is called as const.
  const auto task = [this, full = std::make_shared<std::unique_ptr<Staging>>(std::move(spare))] {
    seal(**full);
    spares_.give(std::move(*full));
  };
  // Isolated, or the mapper would take it back whenever it waits for input.
  tbb::this_task_arena::isolate([&] { helpers_.run(task); });
}

std::vector<Run> MapOutput::finish() {
  helpers_.wait();
  while (spares_.take()) {
  }
  std::ranges::stable_sort(runs_, {}, &Run::first_sequence);
  return std::move(runs_);
}

RunBuilder::RunBuilder(MapOutput& output, bool may_combine)
    : output_(output),
      rules_(output.rules),
      may_combine_(may_combine),
      combines_(may_combine && rules_.combine),
      format_(output.format()),
      part_size_(format_.part_size),
      key_prefix_(format_.key_prefix()),
      tail_prefix_(format_.tail_prefix()),
      staging_(std::make_unique<Staging>(format_)),
      run_bytes_(output.run_bytes()) {}

std::optional<Blob> RunBuilder::set_apart(std::string_view value) {
  constexpr std::size_t largest_block = 2 * mib;
  Store& store = output_.store();
  const bool must = value.size() > max_inline_value;
  // Memory for blobs is never given back, and a combiner would leave most of them unused.
  if (!must && combines_) return std::nullopt;
  if (!must && value.size() > blob_space_.size()) {
    if (store.is_spilling()) return std::nullopt;
    blob_block_size_ = std::max(value.size(), std::min(2 * blob_block_size_, largest_block));
    char* block = store.allocate_memory(blob_block_size_);
    if (block == nullptr) return std::nullopt;
    blob_space_ = {block, blob_block_size_};
  }
  Blob blob{Extent::of(blob_space_.data()), value.size()};
  if (must) {
    blob.extent = store.allocate(value.size());
  } else {
    blob_space_ = blob_space_.subspan(value.size());
  }
  blob.extent.write(0, value);
  staging_->blob_bytes += value.size();
  return blob;
}

void RunBuilder::add(std::string_view key, std::string_view value) {
  check_size(key, value);
  const std::uint32_t part =
      part_size_ > 0 && rules_.partitioner ? rules_.partitioner(key, format_.parts) : part_;
  std::optional<Blob> blob;
  if (value.size() >= least_blob) blob = set_apart(value);
  if (blob) {
    value = {reinterpret_cast<const char*>(&*blob), sizeof(Blob)};
  }

  const std::size_t key_size = key_prefix_ + key.size();
  const std::size_t tail_size = tail_prefix_ + value.size();
  Staging& staging = *staging_;
  char* out = put_header(staging.bytes.extend(header_size + key_size + tail_size), key_size,
                         tail_size | (blob ? blob_flag : 0U));
  RecordFormat::put_part(out, part_size_, part);
  if (key_prefix_ > part_size_) store_big_endian(out + part_size_, sequence_);
  out = copy_into_padded(out + key_prefix_, key);
  if (tail_prefix_ > 0) store_big_endian(out, sequence_);
  copy_bytes(out + tail_prefix_, value);
  if (staging.count++ == 0) staging.first_sequence = sequence_;
  ++sequence_;
  if (staged() >= run_bytes_) [[unlikely]]
    seal();
}

void RunBuilder::seal() {
  // A thread that a mapper has started is outside the arena, where no helper would come.
  if (may_combine_ && std::this_thread::get_id() == worker_) {
    output_.seal_soon(staging_);
  } else {
    output_.seal(*staging_, may_combine_);
  }
  run_bytes_ = output_.run_bytes();
  // A combiner may emit more than it is given, so its output needs numbers to spare.
  constexpr std::uint64_t spare_numbers = std::uint64_t{1} << 26U;
  if (combines_) seek(sequence_ + spare_numbers, part_);
}

void RunBuilder::end_piece() {
  if (tail_prefix_ > 0 && staged() >= run_bytes_ / 16) seal();
}

void RunBuilder::finish() {
  output_.seal(*staging_, may_combine_);
  if (may_combine_) output_.donate(std::move(staging_));
}

}  // namespace sheaf::shuffle
