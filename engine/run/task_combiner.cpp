#include "run/task_combiner.hpp"

#include "sheaf/detail/packed_key.hpp"

namespace sheaf {
namespace {

using shuffle::RecordRef;

/// Small pairs fill this later than they fill Hadoop's buffer, so a task that Hadoop combines once
/// is combined once here.
constexpr std::size_t most_held = 192 * mib;
constexpr std::size_t first_slots = 4096;
constexpr std::size_t most_waiting = 64;
/// Two slots at the most, a reference, and the sorter's entries.
constexpr std::size_t bytes_for_a_record = shuffle::sort_overhead + 8;

/// The tail of a record. Its value follows, since that may be longer than a tail can be.
struct Repeats {
  std::uint64_t big_endian_sequence;
  std::uint32_t count;
  std::uint32_t value_size;

  static Repeats of(RecordRef record) { return load<Repeats>(record.tail().data()); }
};

std::string_view value_of(RecordRef record) {
  return {record.start() + record.size(), Repeats::of(record).value_size};
}

RecordRef record_after(RecordRef record) { return RecordRef(value_of(record).end()); }

[[gnu::always_inline]] inline std::uint64_t hash_key(std::string_view key) {
  detail::PackedKey packed{};
  return packed.try_pack(key) ? packed.hash() : detail::PackedKey::hash_of(key);
}

std::uint32_t tag_of(std::uint64_t hash) { return static_cast<std::uint32_t>(hash >> 8U) | 1U; }

class RepeatedPairs final : public PairSource {
 public:
  explicit RepeatedPairs(std::span<const RecordRef> records) : rest_(records) {}

  std::span<const Pair> next() override {
    std::size_t count = 0;
    while (count < pairs_.size() && (left_ > 0 || take_record())) {
      const std::size_t copies = std::min(left_, pairs_.size() - count);
      std::fill_n(pairs_.data() + count, copies, pair_);
      count += copies;
      left_ -= copies;
    }
    return {pairs_.data(), count};
  }

 private:
  bool take_record() {
    if (rest_.empty()) return false;
    rest_[std::min<std::size_t>(12, rest_.size() - 1)].prefetch();
    pair_ = {rest_.front().key(), value_of(rest_.front())};
    left_ = Repeats::of(rest_.front()).count;
    rest_ = rest_.subspan(1);
    return true;
  }

  std::span<const RecordRef> rest_;
  Pair pair_;
  std::size_t left_ = 0;
  std::array<Pair, 256> pairs_;
};

}  // namespace

TaskCombiner::TaskCombiner(Combine combine, const KeyOrder* key_order, std::size_t memory)
    : combine_(std::move(combine)),
      // Keys that only the job's order calls equal would no longer be in the order of their emits.
      counts_repeats_(key_order == nullptr),
      memory_(std::min(memory / 2, most_held)),  // A buffer that grows is there twice for a moment.
      sorter_({1, 0, shuffle::RecordFormat::Order::by_key_then_sequence, key_order}) {
  clear_slots(first_slots);
  waiting_bytes_.reserve(1);
}

void TaskCombiner::add(std::string_view key, std::string_view value) {
  shuffle::check_size(key, value);
  const std::uint64_t hash = hash_key(key);
  __builtin_prefetch(&slot_of(hash));
  waiting_.push_back(
      {hash, static_cast<std::uint32_t>(key.size()), static_cast<std::uint32_t>(value.size())});
  copy_into_padded(copy_into_padded(waiting_bytes_.extend(key.size() + value.size()), key), value);
  if (waiting_.size() < most_waiting && waiting_bytes_.size() < 16 * kib) return;
  take_waiting();
  if (bytes_.size() + records_ * bytes_for_a_record >= memory_) combine_now();
}

[[gnu::flatten]] void TaskCombiner::take_waiting() {
  for (const Waiting& pair : waiting_) {
    const char* record = bytes_.data() + slot_of(pair.hash).offset;
    __builtin_prefetch(record);
    __builtin_prefetch(record + 48);
  }
  for (const char* at = waiting_bytes_.data(); const Waiting& pair : waiting_) {
    take(pair.hash, {at, pair.key_size}, {at + pair.key_size, pair.value_size});
    at += pair.key_size + pair.value_size;
  }
  pairs_ += waiting_.size();
  waiting_.clear();
  waiting_bytes_.clear();
  if (counts_repeats_ && records_ > slot_count_) grow_slots();
}

void TaskCombiner::take(std::uint64_t hash, std::string_view key, std::string_view value) {
  Slot& slot = slot_of(hash);
  if (slot.tag == tag_of(hash)) {
    const RecordRef last(bytes_.data() + slot.offset);
    const std::uint32_t count = Repeats::of(last).count;
    if (same_key(last.key(), key) && same_key(value_of(last), value) && count < INT32_MAX) {
      store(bytes_.data() + slot.offset + shuffle::header_size + key.size() +
                offsetof(Repeats, count),
            count + 1);
      return;
    }
  }
  if (counts_repeats_) slot = {tag_of(hash), static_cast<std::uint32_t>(bytes_.size())};
  char* out = bytes_.extend(shuffle::header_size + key.size() + sizeof(Repeats) + value.size());
  out = copy_into_padded(shuffle::put_header(out, key.size(), sizeof(Repeats)), key);
  store(out, Repeats{swap_bytes<std::uint64_t>(records_++), 1,
                     static_cast<std::uint32_t>(value.size())});
  copy_into_padded(out + sizeof(Repeats), value);
}

void TaskCombiner::clear_slots(std::size_t count) {
  slot_count_ = count;
  slots_.clear();
  std::memset(slots_.extend(count * sizeof(Slot)), 0, count * sizeof(Slot));
}

void TaskCombiner::grow_slots() {
  clear_slots(2 * slot_count_);
  RecordRef record(bytes_.data());
  for (std::size_t i = 0; i < records_; ++i, record = record_after(record)) {
    const std::uint64_t hash = hash_key(record.key());
    slot_of(hash) = {tag_of(hash), static_cast<std::uint32_t>(record.start() - bytes_.data())};
  }
}

void TaskCombiner::combine_now() {
  take_waiting();
  if (records_ == 0) return;
  std::vector<RecordRef> records(std::exchange(records_, 0));
  for (RecordRef next(bytes_.data()); RecordRef & record : records)
    record = std::exchange(next, record_after(next));
  // The next task is likely to be of the same size.
  clear_slots(std::max(first_slots, std::bit_ceil(records.size())));
  RepeatedPairs sorted(sorter_.sort(records));
  bytes_.clear();  // The records stay where they are until the next add().
  combine_(sorted, std::exchange(pairs_, 0));
}

}  // namespace sheaf
