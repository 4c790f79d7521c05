#include "run/sorted_pairs.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "run/workers.hpp"

namespace sheaf {
namespace {

// A batch is small enough to be still in the first caches when its consumer reads it.
constexpr std::size_t max_batch_pairs = 256;
constexpr std::size_t max_batch_weight = 32 * kib;
constexpr std::size_t prefetch_distance = 12;

}  // namespace

std::uint64_t reduce_groups(const PreparedJob& job, const Reduce& reduce, TaskState& task,
                            PairSource& pairs, Collector& output) {
  Groups groups(pairs, job.group_size);
  try {
    reduce(task, groups, output);
  } catch (const std::exception& error) {
    if (!is_from_job(error)) throw;
    const bool has_key = groups.is_in_group() && job.map_key.kind != Kind::null;
    const std::string place = has_key ? "key " + show(job.map_key, groups.key()).substr(0, 200)
                                      : fmt::format("part {}", task.index);
    std::throw_with_nested(JobError(fmt::format("{}: {}", place, error.what())));
  }
  return groups.count();
}

SortedPairs::SortedPairs(const Shared& shared, std::function<void(std::uint64_t)> on_advance)
    : shared_(shared),
      on_advance_(std::move(on_advance)),
      merger_(std::make_unique<shuffle::Merger>(shared.format, shared.merge_bytes)),
      batcher_(shared.format) {}

SortedPairs::~SortedPairs() noexcept {
  for (Ahead& ahead : ahead_) ahead.helper.wait();
}

void SortedPairs::open(std::size_t first_range, std::size_t end_range) {
  merger_->open(shared_.ranges.slices(first_range));
  records_ = {};
  next_range_ = first_range + 1;
  end_range_ = end_range;
}

void SortedPairs::merge_ahead() {
  // A thread that a reducer has started is outside the arena, where no helper would come.
  if (std::this_thread::get_id() != worker_) return;
  while (next_range_ < end_range_) {
    std::unique_ptr<shuffle::Merger> spare = shared_.spares.take();
    if (!spare) return;
    Ahead& ahead = ahead_.emplace_back();
    ahead.merger = std::move(spare);
    ahead.helper.run([this, &ahead, range = next_range_++] {
      try {
        ahead.merger->open(shared_.ranges.slices(range));
        ahead.records = ahead.merger->next();
      } catch (...) {
        ahead.failure = std::current_exception();
      }
    });
  }
}

bool SortedPairs::load_records() {
  records_ = merger_->next();
  while (records_.empty()) {
    if (!ahead_.empty()) {
      Ahead& ahead = ahead_.front();
      shared_.spares.give(std::move(merger_));
      merge_ahead();
      ahead.helper.wait();
      if (ahead.failure) std::rethrow_exception(ahead.failure);
      merger_ = std::move(ahead.merger);
      records_ = ahead.records;
      ahead_.pop_front();
    } else if (next_range_ < end_range_) {
      merger_->open(shared_.ranges.slices(next_range_++));
      merge_ahead();
      records_ = merger_->next();
    } else {
      return false;
    }
  }
  return true;
}

std::span<const Pair> SortedPairs::next() {
  if (records_.empty() && !load_records()) return {};
  const std::span<const Pair> pairs = batcher_.take(records_, part_);
  on_advance_(batcher_.weight());
  return pairs;
}

PairBatcher::PairBatcher(shuffle::RecordFormat format) : format_(format), pairs_(max_batch_pairs) {}

std::span<const Pair> PairBatcher::take(std::span<const shuffle::RecordRef>& rest,
                                        std::optional<std::uint32_t> part) {
  const std::size_t part_size = part ? format_.part_size : 0;
  const std::size_t key_prefix = format_.key_prefix();
  const std::size_t tail_prefix = format_.tail_prefix();
  const std::span<const shuffle::RecordRef> records = rest;
  const std::size_t most = std::min(records.size(), max_batch_pairs);

  std::size_t count = 0;
  std::uint64_t weight = 0;
  // A value on disk outweighs a whole batch, so a batch has at most one, and blob_ can hold it.
  static_assert(shuffle::max_inline_value + shuffle::sort_overhead >= max_batch_weight);
  for (; count < most && weight < max_batch_weight; ++count) {
    records[std::min(count + prefetch_distance, records.size() - 1)].prefetch();
    const shuffle::RecordRef record = records[count];
    std::string_view key = record.key();
    std::string_view value = record.tail();
    if (shuffle::RecordFormat::part_of(key, part_size) != part.value_or(0)) break;
    key.remove_prefix(key_prefix);
    value.remove_prefix(tail_prefix);
    if (record.has_blob()) {
      const shuffle::Blob blob = shuffle::Blob::of(record);
      value = blob.extent.read(0, blob.size, blob_);
      shuffle::RecordRef(value.data()).prefetch();
    }
    weight += shuffle::weight_of(record);
    pairs_[count] = {key, value};
  }
  rest = records.subspan(count);
  weight_ = weight;
  return {pairs_.data(), count};
}

}  // namespace sheaf
