#include "shuffle/sorter.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "sheaf/groups.hpp"

namespace sheaf::shuffle {
namespace {

using Entry = std::uint64_t;
using Entries = std::span<Entry>;

constexpr Entry index_mask = Sorter::max_records - 1;
constexpr unsigned entry_key_bytes = 5;
constexpr std::size_t prefetch_distance = 12;
constexpr std::size_t few = 12;

template <class T>
std::span<T> as_span(Buffer& buffer) {
  return {reinterpret_cast<T*>(buffer.data()), buffer.size() / sizeof(T)};
}

void insertion_sort(Entries entries) {
  for (std::size_t i = 1; i < entries.size(); ++i) {
    const Entry entry = entries[i];
    std::size_t hole = i;
    for (; hole > 0 && entry < entries[hole - 1]; --hole) entries[hole] = entries[hole - 1];
    entries[hole] = entry;
  }
}

/// Moves each entry to the next place for its digit. The places of several are taken before any is
/// stored, or each count would wait for the store before it, which might have been to that count.
template <class Digit>
// NOLINTNEXTLINE(readability-non-const-parameter): it is written through
void scatter(std::span<const Entry> from, Entry* to, std::uint32_t* next, Digit digit) {
  constexpr std::size_t together = 8;
  for (; from.size() >= together; from = from.subspan(together)) {
    std::array<std::uint32_t, together> places{};
#pragma GCC unroll 8
    for (std::size_t i = 0; i < together; ++i) places[i] = next[digit(from[i])]++;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < together; ++i) to[places[i]] = from[i];
  }
  for (const Entry entry : from) to[next[digit(entry)]++] = entry;
}

/// Sorts on the top Passes * Bits bits, lowest digit first.
template <unsigned Passes, unsigned Bits>
void radix_sort(Entries entries, Entry* scratch) {
  const auto digit = [](Entry entry, unsigned pass) {
    return (entry >> (64 - (Passes - pass) * Bits)) & ((1U << Bits) - 1);
  };
  std::array<std::array<std::uint32_t, 1U << Bits>, Passes> counts{};
  for (const Entry entry : entries) {
#pragma GCC unroll 4
    for (unsigned pass = 0; pass < Passes; ++pass) ++counts[pass][digit(entry, pass)];
  }
  Entry* from = entries.data();
#pragma GCC unroll 4
  for (unsigned pass = 0; pass < Passes; ++pass) {
    auto& next = counts[pass];
    if (next[digit(*from, pass)] == entries.size()) continue;
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
    scatter({from, entries.size()}, scratch, next.data(),
            [&](Entry entry) { return digit(entry, pass); });
    std::swap(from, scratch);
  }
  if (from != entries.data()) std::copy_n(from, entries.size(), entries.data());
}

/// Returns how many leading bytes the entries are now sorted on.
unsigned sort_entries(Entries entries, Entry* scratch, bool ties_are_common) {
  if (entries.size() <= 40) {
    insertion_sort(entries);
    return entry_key_bytes;
  }
  if (std::ranges::is_sorted(entries)) return entry_key_bytes;
  if (entries.size() <= 1500) {
    radix_sort<3, 8>(entries, scratch);
    return 3;
  }
  if (ties_are_common) {
    radix_sort<4, 10>(entries, scratch);
    return 5;
  }
  radix_sort<3, 11>(entries, scratch);
  return 4;
}

/// How many bytes from `depth` on both have in common, up to `limit`.
std::size_t common_size(std::string_view left, std::string_view right, std::size_t depth,
                        std::size_t limit) {
  limit = std::min(limit, std::max(right.size(), depth) - depth);
  for (std::size_t same = 0; same < limit; same += 8) {
    const std::uint64_t difference = load<std::uint64_t>(left.data() + depth + same) ^
                                     load<std::uint64_t>(right.data() + depth + same);
    if (difference != 0) {
      return std::min(limit, same + static_cast<unsigned>(std::countr_zero(difference)) / 8);
    }
  }
  return limit;
}

/// The bytes from `depth` on, padded with zeros, in the top of an entry.
Entry key_bits(std::string_view bytes, std::size_t depth) {
  static constexpr std::array<Entry, entry_key_bytes + 1> masks{
      0, 0xffULL << 56U, 0xffffULL << 48U, 0xffffffULL << 40U, 0xffffffffULL << 32U, ~index_mask};
  const std::size_t start = std::min(depth, bytes.size());
  return load_big_endian<Entry>(bytes.data() + start) &
         masks[std::min<std::size_t>(bytes.size() - start, entry_key_bytes)];
}

}  // namespace

template <Sorter::Criterion Of>
void Sorter::refine(Tie tie) {
  const Entries entries = as_span<Entry>(entries_).subspan(tie.first, tie.count);
  const RecordRef* const records = records_;
  const auto bytes_at = [&](std::size_t i) -> std::string_view {
    const std::size_t ahead = std::min(i + prefetch_distance, entries.size() - 1);
    __builtin_prefetch(records[entries[ahead] & index_mask].start());
    const RecordRef record = records[entries[i] & index_mask];
    if constexpr (Of == Criterion::key) return record.key();
    if constexpr (Of == Criterion::key_size) return {record.start(), sizeof(std::uint32_t)};
    return {record.tail().data(), sequence_size};
  };

  if constexpr (Of == Criterion::sequence) {  // Records mostly arrive in the order of their emits.
    std::size_t ordered = 0;
    for (std::uint64_t last = 0; ordered < entries.size(); ++ordered) {
      const auto sequence = load_big_endian<std::uint64_t>(bytes_at(ordered).data());
      if (sequence < std::exchange(last, sequence)) break;
    }
    if (ordered == entries.size()) return;
  }

  // Skip what all have in common. Where that is nothing, the first few show it.
  const std::string_view first = bytes_at(0);
  std::size_t common = std::max<std::size_t>(first.size(), tie.depth) - tie.depth;
  std::size_t shortest = first.size();
  std::size_t longest = first.size();
  std::size_t seen = 1;
  for (; seen < entries.size() && (common > 0 || longest <= tie.depth); ++seen) {
    const std::string_view bytes = bytes_at(seen);
    common = common_size(first, bytes, tie.depth, common);
    shortest = std::min(shortest, bytes.size());
    longest = std::max(longest, bytes.size());
  }
  tie.depth += static_cast<std::uint32_t>(common);

  if (seen == entries.size() && longest <= tie.depth) {
    if (shortest != longest) {
      ties_.push_back({tie.first, tie.count, 0, Criterion::key_size});
    } else if (Of != Criterion::sequence && format_.tail_prefix() > 0) {
      refine<Criterion::sequence>({tie.first, tie.count, 0, Criterion::sequence});
    }
    return;
  }
  for (std::size_t i = 0; i < entries.size(); ++i) {
    entries[i] = key_bits(bytes_at(i), tie.depth) | (entries[i] & index_mask);
  }
  find_ties(tie, sort_entries(entries, as_span<Entry>(scratch_).data(), ties_are_common_));
}

/// Most ties are of a few short keys. Fifteen more bytes and the size settle those in one round.
void Sorter::refine_few(Tie tie) {
  constexpr std::size_t width = 15;
  constexpr std::size_t goes_on = 0xff;
  // Kept as words: a 128-bit number would be moved through a vector register, and stall.
  std::array<std::uint64_t, few> high;  // NOLINT(*-member-init): filled as far as it is used
  std::array<std::uint64_t, few> low;   // NOLINT(*-member-init)
  const auto bits_at = [&](std::size_t i) { return Uint128{high[i]} << 64U | low[i]; };
  Entry* const entries = as_span<Entry>(entries_).data() + tie.first;
  bool is_settled = format_.tail_prefix() == 0;
  for (std::size_t i = 0; i < tie.count; ++i) {
    const Entry entry = entries[i];
    const std::string_view key = records_[entry & index_mask].key();
    const std::size_t start = std::min<std::size_t>(tie.depth, key.size());
    // The last byte orders by size. At either end of its range it cannot.
    const std::size_t size =
        std::clamp<std::size_t>(key.size() + goes_on - width - 1, tie.depth, tie.depth + goes_on) -
        tie.depth;
    const Uint128 bits =
        leading_bytes(key.data() + start, std::min(key.size() - start, width)) | size;
    is_settled &= size - 1 < goes_on - 1;
    std::size_t hole = i;
    for (; hole > 0 && bits < bits_at(hole - 1); --hole) {
      high[hole] = high[hole - 1];
      low[hole] = low[hole - 1];
      entries[hole] = entries[hole - 1];
    }
    high[hole] = static_cast<std::uint64_t>(bits >> 64U);
    low[hole] = static_cast<std::uint64_t>(bits);
    entries[hole] = entry;
  }

  for (std::uint32_t first = 0, end = 1; !is_settled && first < tie.count; first = end++) {
    while (end < tie.count && bits_at(end) == bits_at(first)) ++end;
    if (end - first == 1) continue;
    if (const auto size = static_cast<std::uint8_t>(low[first]); size == 0 || size == goes_on) {
      refine<Criterion::key>({tie.first + first, end - first,
                              tie.depth + static_cast<std::uint32_t>(width), Criterion::key});
    } else if (format_.tail_prefix() > 0) {
      refine<Criterion::sequence>({tie.first + first, end - first, 0, Criterion::sequence});
    }
  }
}

void Sorter::find_ties(Tie sorted, unsigned bytes) {
  const Entry* const entries = as_span<Entry>(entries_).data();
  const Entry least_difference = Entry{1} << (64 - 8 * bytes);
  const std::uint32_t end = sorted.first + sorted.count;
  const auto ties_previous = [&](std::uint32_t i) {
    return (entries[i - 1] ^ entries[i]) < least_difference;
  };
  for (std::uint32_t i = sorted.first + 1; i < end; ++i) {
    if (!ties_previous(i)) continue;
    const std::uint32_t first = i - 1;
    while (i < end && ties_previous(i)) ++i;
    const bool is_few = sorted.criterion == Criterion::key && i - first <= few;
    ties_.push_back(
        {first, i - first, sorted.depth + bytes, is_few ? Criterion::few_keys : sorted.criterion});
  }
}

void Sorter::sort_by_job(std::span<const RecordRef> records) {
  std::vector<std::string_view> keys(records.size());
  std::ranges::transform(records, keys.begin(), &RecordRef::key);
  const std::vector<std::uint64_t> ranks = format_.ranks_by_job(keys);
  const Entries entries = as_span<Entry>(entries_);
  const auto sort_on = [&](auto key_of) {
    for (Entry& entry : entries) entry = key_of(entry & index_mask) << 40U | (entry & index_mask);
    radix_sort<3, 8>(entries, as_span<Entry>(scratch_).data());
  };
  sort_on([&](std::size_t i) { return ranks[i] & UINT32_MAX; });
  if (format_.part_size > 0) sort_on([&](std::size_t i) { return ranks[i] >> 32U; });

  for (std::uint32_t first = 0, end = 1; first < entries.size(); first = end++) {
    const std::uint64_t rank = ranks[entries[first] & index_mask];
    while (end < entries.size() && ranks[entries[end] & index_mask] == rank) ++end;
    if (end - first > 1 && format_.tail_prefix() > 0)
      ties_.push_back({first, end - first, 0, Criterion::sequence});
  }
}

std::span<const RecordRef> Sorter::sort(std::span<const RecordRef> records) {
  if (records.size() < 2) return records;
  records_ = records.data();
  for (Buffer* buffer : {&entries_, &scratch_}) {
    buffer->clear();
    buffer->resize(records.size() * sizeof(Entry));
  }
  const Entries entries = as_span<Entry>(entries_);
  std::iota(entries.begin(), entries.end(), 0);

  if (format_.key_order != nullptr) {
    sort_by_job(records);
  } else {
    refine<Criterion::key>({0, static_cast<std::uint32_t>(records.size()), 0, Criterion::key});
  }
  ties_are_common_ |= ties_.size() > records.size() / 16;
  while (!ties_.empty()) {
    const Tie tie = ties_.back();
    ties_.pop_back();
    if (ties_.size() >= 4) {  // Most ties are small, so look ahead across them.
      const Tie& soon = ties_[ties_.size() - 4];
      __builtin_prefetch(records[entries[soon.first] & index_mask].start());
      __builtin_prefetch(records[entries[soon.first + 1] & index_mask].start());
      __builtin_prefetch(records[entries[soon.first + soon.count - 1] & index_mask].start());
    }
    switch (tie.criterion) {
      case Criterion::few_keys: refine_few(tie); break;
      case Criterion::key: refine<Criterion::key>(tie); break;
      case Criterion::key_size: refine<Criterion::key_size>(tie); break;
      case Criterion::sequence: refine<Criterion::sequence>(tie); break;
    }
  }

  const std::span<RecordRef> sorted = as_span<RecordRef>(scratch_);
  for (std::size_t i = 0; i < sorted.size(); ++i) sorted[i] = records[entries[i] & index_mask];
  return sorted;
}

}  // namespace sheaf::shuffle
