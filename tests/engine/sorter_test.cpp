// The sorter and the range cutter, against std::stable_sort on plain strings.

#include "shuffle/ranges.hpp"
#include "shuffle/run_builder.hpp"
#include "support/support.hpp"

namespace {

using namespace sheaf;
using namespace sheaf::shuffle;
using namespace std::string_view_literals;
using Order = RecordFormat::Order;

/// Keys that tie for long, differ only in trailing zeros, repeat, or are empty.
std::vector<std::string> keys_from(support::Random& random, std::size_t most) {
  const std::string prefix(random.one_in(3) ? random.below(600) : 0, random.one_in(2) ? 'p' : '\0');
  const std::string_view alphabet = random.one_in(2) ? "\0\1\xff"sv : "abcdefghij\0"sv;
  const std::size_t longest = std::size_t{1} << random.below(7);
  std::vector<std::string> keys(random.below(most));
  for (std::string& key : keys)
    key = (random.one_in(20) ? "" : prefix) + random.text(longest, alphabet);
  return keys;
}

TEST_CASE("the sorter orders by key and then by sequence") {
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    INFO("seed ", seed);
    support::Random random(seed);
    std::vector<std::pair<std::string, std::uint64_t>> expected;
    Arena bytes;
    std::vector<RecordRef> records;
    for (const std::string& key : keys_from(random, std::size_t{4} << random.below(11))) {
      const std::uint64_t sequence =
          expected.emplace_back(key, random.bits() >> random.below(64)).second;
      char* const record = bytes.allocate(header_size + key.size() + sequence_size);
      store_big_endian(record, static_cast<std::uint32_t>(key.size()));
      store(record + 4, std::uint16_t{sequence_size});
      store_big_endian(copy_bytes(record + header_size, key), sequence);
      records.emplace_back(record);
    }
    std::ranges::sort(expected);

    Sorter sorter({.order = Order::by_key_then_sequence});
    std::vector<std::pair<std::string, std::uint64_t>> sorted;
    for (const RecordRef record : sorter.sort(records))
      sorted.emplace_back(record.key(), load_big_endian<std::uint64_t>(record.tail().data()));
    REQUIRE(sorted == expected);
  }
}

struct Shuffled {
  Shuffled(const std::vector<std::string>& keys, std::uint32_t parts, std::size_t memory,
           std::size_t run_bytes)
      : format{parts, RecordFormat::size_for(parts), Order::by_key}, store(files, ".", memory, 1) {
    MapOutput output(format, store, run_bytes);
    output.rules.partitioner = [](std::string_view key, std::uint32_t count) {
      return key.empty() ? 0 : static_cast<std::uint8_t>(key.front()) % count;
    };
    RunBuilder builder(output, false);
    for (const std::string& key : keys) builder.add(key, "");
    builder.finish();
    runs = output.finish();
  }

  /// With their part numbers.
  std::vector<std::string> keys_in(const Ranges& ranges, std::size_t range) const {
    Merger merger(format, 4 * kib);
    merger.open(ranges.slices(range));
    std::vector<std::string> keys;
    for (auto records = merger.next(); !records.empty(); records = merger.next()) {
      for (const RecordRef record : records) keys.emplace_back(record.key());
    }
    return keys;
  }

  MemoryFileSystem files;
  RecordFormat format;
  Store store;
  std::vector<Run> runs;
};

TEST_CASE("ranges hold each record once, in order, and no group is in two") {
  const GroupSize two_bytes = [](std::string_view /*key*/) { return std::size_t{2}; };
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    INFO("seed ", seed);
    support::Random random(seed);
    std::vector<std::string> keys = keys_from(random, 2000);
    const bool has_groups = random.one_in(2);
    for (std::string& key : keys) key += has_groups ? "gg" : "";
    const Shuffled shuffled(keys, static_cast<std::uint32_t>(1 + random.below(40)),
                            random.one_in(2) ? 0 : 16 * mib, 2000 + random.below(50'000));
    const Ranges ranges(shuffled.runs, shuffled.format,
                        {1 + random.below(9000), 2 * kib << random.below(10)},
                        has_groups ? two_bytes : nullptr);

    const std::size_t part_size = shuffled.format.part_size;
    const std::size_t group = has_groups ? part_size + 2 : std::string::npos;
    std::vector<std::string> all;
    std::uint32_t next_part = 0;
    for (std::size_t i = 0; i < ranges.all().size(); ++i) {
      const Range& range = ranges.all()[i];
      REQUIRE(range.first_part == next_part);
      next_part = range.last_part + (range.ends_part ? 1 : 0);
      const std::vector<std::string> some = shuffled.keys_in(ranges, i);
      if (some.empty()) continue;
      REQUIRE(RecordFormat::part_of(some.front(), part_size) >= range.first_part);
      REQUIRE(RecordFormat::part_of(some.back(), part_size) <= range.last_part);
      if (!all.empty()) REQUIRE(all.back().substr(0, group) < some.front().substr(0, group));
      all.insert(all.end(), some.begin(), some.end());
    }
    REQUIRE(next_part == shuffled.format.parts);
    REQUIRE(std::ranges::is_sorted(all));
    for (std::string& key : all) key.erase(0, part_size);
    std::ranges::sort(all);
    std::ranges::sort(keys);
    REQUIRE(all == keys);
  }
}

TEST_CASE("ranges are about even, and their index fits its memory") {
  support::Random random(1);
  std::vector<std::string> keys(40'000);
  for (std::string& key : keys) key = std::to_string(random.bits());
  const Shuffled shuffled(keys, 1, 16 * mib, 64 * kib);
  const std::uint64_t total = weight_of(shuffled.runs);

  const Ranges even(shuffled.runs, shuffled.format, {total / 10, mib}, nullptr);
  for (std::size_t i = 0; i < even.all().size(); ++i)
    CHECK(shuffled.keys_in(even, i).size() < keys.size() / 5);

  const Ranges many(shuffled.runs, shuffled.format, {1, 32 * kib}, nullptr);
  CHECK(many.all().size() > even.all().size());
  CHECK(many.all().size() * shuffled.runs.size() * sizeof(Position) <= 32 * kib);
}

}  // namespace
