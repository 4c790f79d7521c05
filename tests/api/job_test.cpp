#include <thread>

#include "sheaf/map_file.hpp"
#include "sheaf/testing.hpp"
#include "support/support.hpp"

namespace {

using namespace sheaf;
using Counts = std::vector<std::pair<std::string, std::int64_t>>;
using Texts = std::vector<std::pair<std::string, std::string>>;

struct WordCount {
  static constexpr bool stateless = true;
  static void map(std::string_view line, Emit<std::string, std::int64_t, Sum>& emit) {
    for (const std::string_view word : words(line)) emit(word, 1);
  }
};

TEST_CASE("a mismatch tells all that is wrong at once") {
  const auto outcome = test::run<WordCount>({"a b a", "c d"});
  CHECK(outcome == Counts{{"a", 2}, {"b", 1}, {"c", 1}, {"d", 1}});
  CHECK(outcome.in_any_order() == Counts{{"d", 1}, {"b", 1}, {"c", 1}, {"a", 2}});
  CHECK(outcome.mismatch({{"d", 1}, {"a", 3}, {"b", 1}, {"c", 1}}) ==
        "missing (1):\n  \"a\" -> 3  (expected at 2)\nunexpected (1):\n  \"a\" -> 2  (at 1)\n"
        "out of order (1):\n  \"d\" -> 1  (at 4, expected at 1)\n");
  CHECK_THROWS_AS(outcome.expect({}), Error);
}

using Visit = std::tuple<std::string, std::int64_t>;

static_assert(detail::is_lossless<Visit, std::tuple<std::string_view, std::int64_t>>());
static_assert(!detail::is_lossless<Visit, std::tuple<std::string, int>>());
static_assert(detail::is_lossless<std::int32_t, double>());
static_assert(!detail::is_lossless<double, std::int64_t>());

struct Path {
  static void reduce(const Visit& first, Values<std::string>& pages,
                     Emit<std::string, std::string>& emit) {
    std::string path;
    for (const std::string_view page : pages) path += page;
    emit(std::get<0>(first), path);
  }
};

TEST_CASE("a reducer alone can be given groups of several keys") {
  CHECK(test::reduce<Path, 1>({{{"a", 9}, {"/y"}}, {{"b", 5}, {"/z"}}, {{"a", 1}, {"/x"}}}) ==
        Texts{{"a", "/x/y"}, {"b", "/z"}});
}

struct Twice {
  static void reduce(std::string_view key, Values<std::int64_t>& values,
                     Emit<std::string, std::int64_t>& emit) {
    emit("first", *values.begin());
    for (int round = 0; round < (key == "twice" ? 2 : 1); ++round) {
      for (const std::int64_t value : values) emit(key, value);
    }
  }
};

TEST_CASE("a second loop over the values is an error") {
  CHECK(test::reduce<Twice>({{"a", {1, 2}}, {"b", {3}}}) ==
        Counts{{"first", 1}, {"a", 1}, {"a", 2}, {"first", 3}, {"b", 3}});
  CHECK(support::error_of([] {
          test::reduce<Twice>({{"twice", {1}}});
        }).starts_with("key \"twice\": the values of a key can be walked only once"));
}

struct Pages {
  static constexpr const char* input = "pages";
  static void map(std::string_view line, Emit<Visit, std::string>& emit) {
    emit({line.substr(0, 1), line[1]}, line.substr(1));
  }
};

struct Bracket {
  static void reduce(const Visit& key, Values<std::string>& values,
                     Emit<Visit, std::string>& emit) {
    for (const std::string_view value : values)
      emit({std::get<0>(key), std::get<1>(values.key<Visit>())}, "[" + std::string(value) + "]");
  }
};

struct Declaring : Pages {
  static constexpr const char* input = "more";
  static constexpr std::size_t group_by = 1;
  static std::uint32_t partition(const Visit& /*key*/, std::uint32_t parts) { return parts - 1; }
  using Combiner = Bracket;
};

TEST_CASE("a join follows the declarations of its second mapper") {
  Options options;
  options.inputs = {"pages=p", "more=m"};
  options.reducers = 5;
  const auto outcome = test::run_job<std::string, std::string>(
      join<Path, Pages, Declaring>("join"), test::Tree{{"p", "a3\na1\nb1"}, {"m", "a2"}}, options);
  CHECK(outcome.parts() ==
        std::map<std::string, Texts>{{"part-r-00004", {{"a", "1[2]3"}, {"b", "1"}}}});
}

struct Counting {
  static void map(std::string_view line, Emit<std::string>& emit) { emit.task().count(line); }
};

TEST_CASE("a job cannot add to the engine's counters") {
  CHECK(support::error_of([] { test::run<Counting>({"RECORDS_WRITTEN"}); }).find("own counters") !=
        std::string::npos);
}

struct Diary {
  explicit Diary(const Task& own) : task(own) {}
  void start() { text = "start " + task.directory(); }
  void start_file() { text += " <" + task.file(); }
  void map(std::string_view line) {
    text += " " + std::to_string(task.offset()) + ":" + std::string(line);
  }
  void finish_file() { text += ">"; }
  void finish(Emit<std::string, std::string>& emit) const {
    emit(std::to_string(task.index()), text);
  }

  const Task& task;
  std::string text;
};

TEST_CASE("hooks run once for each task and file, empty files too") {
  const test::Tree tree{{"a/1", "x\r\ny"}, {"a/2", ""}, {"b/3", "z\n"}};
  CHECK(test::run<Diary>(tree) ==
        Texts{{"0", "start a <a/1 0:x 3:y> <a/2>"}, {"1", "start b <b/3 0:z>"}});
  Options options;
  options.split = "pack";
  CHECK(test::run<Diary>(tree, options) ==
        Texts{{"0", "start a <a/1 0:x 3:y> <a/2>"}, {"0", "start b <b/3 0:z>"}});
  options.split = "file";
  CHECK(test::run<Diary>(tree, options).pairs().size() == 3);
}

struct Reading {
  java::Utf station;
  std::optional<double> degrees;
  std::vector<std::int32_t> flags;
  Bytes raw;
  java::VLong time;
  static constexpr auto fields = std::tuple{&Reading::station, &Reading::degrees, &Reading::flags,
                                            &Reading::raw, &Reading::time};
  static constexpr std::array names{"station", "degrees", "flags", "raw", "time"};
  bool operator==(const Reading&) const = default;
};

/// Holds its records to the end, so stale or shared bytes would show.
struct Hoard {
  void map(const Reading& reading) { readings.push_back(reading); }
  void finish(Emit<std::string, Reading>& emit) const {
    for (const Reading& reading : readings) emit(reading.station, reading);
  }
  std::vector<Reading> readings;
};

const std::vector<Reading>& readings() {
  static const std::vector<Reading> all{
      {java::Utf(std::string_view("a\0\xf0\x9f\x98\x80", 6)), 1.5, {7, 8}, "\1\2\3\4\5", {-257}},
      {"b", std::nullopt, {}, "\x09", {128}},
      {"c", -0.0, {9}, "", {0}}};
  return all;
}

TEST_CASE("structs are read and written as Java's bytes") {
  CHECK(java::bytes_of(readings()[0]) ==
        support::unhex("0009 61 c080 eda0bd edb880  01 3ff8000000000000  00000002 00000007 "
                       "00000008  00000005 0102030405  860100"));
  Options options;
  options.tuning.read_bytes = 7;
  const auto pairs = test::run<Hoard>(readings(), options).pairs();
  CHECK(std::ranges::equal(pairs, readings(), {}, [](const auto& pair) { return pair.second; }));

  const std::string cut = java::bytes_of(readings()[1], readings()[0]).substr(0, 40);
  CHECK(support::error_of([&] {
          test::run<Hoard>(test::Tree{{"in/x", cut}});
        }).starts_with("in/x: byte 15: record 2: field flags: "));
}

TEST_CASE("a struct goes into a MapFile, and both a reader and a second job get it back") {
  MemoryFileSystem files({{"in/x", java::bytes_of(readings()[2], readings()[0], readings()[1])}});
  Options options;
  options.files = &files;
  options.inputs = {"in"};
  options.output = "out";
  options.writer = "mapfile";
  options.settings.set("value-class", "example.Reading");
  options.reducers = 4;
  run(job<Hoard>("hoard"), options);

  MapFileReader reader("out", options);
  std::string found;
  CHECK(reader.get("b", [&](const MapFileReader::Entry& entry) {
    CHECK(entry.value == java::bytes_of(readings()[1]));
    found = show(reader.record_type(), entry.record);
  }) == 1);
  CHECK(found ==
        R"((key: "b", value: (station: "b", degrees: null, flags: (), raw: "\t", time: 128)))");
  CHECK(test::run<Hoard>(files.tree("out")).pairs().size() == 3);
}

struct Doubles {
  static void map(const std::pair<double, Null>& pair, Emit<double, std::int32_t, Sum>& emit) {
    emit(pair.first, 1);
  }
};

TEST_CASE("equal doubles meet, whatever the number of parts") {
  const std::vector<std::pair<double, Null>> keys{
      {std::nan("1"), {}}, {-std::nan("2"), {}}, {0.0, {}}, {-0.0, {}}, {-1.5, {}}, {2.0, {}}};
  const std::vector<std::pair<double, int>> groups{
      {-1.5, 1}, {-0.0, 1}, {0.0, 1}, {2.0, 1}, {std::nan(""), 2}};
  CHECK(test::run<Doubles>(keys) == groups);
  Options options;
  options.reducers = 7;
  CHECK(test::run<Doubles>(keys, options).in_any_order() == groups);
}

template <class Fold, class V>
struct FoldedPairs {
  static void map(const std::pair<std::string, V>& pair, Emit<std::string, V, Fold>& emit) {
    emit(pair.first, pair.second);
  }
};

TEST_CASE("the built-in folds") {
  const Counts numbers{{"k", INT64_MAX}, {"k", 5}, {"k", -9}, {"k", 3}};
  CHECK(test::run<FoldedPairs<Sum, std::int64_t>>(numbers) == Counts{{"k", INT64_MAX - 1}});
  CHECK(test::run<FoldedPairs<Min, std::int64_t>>(numbers) == Counts{{"k", -9}});
  CHECK(test::run<FoldedPairs<Top<2>, std::int64_t>>(numbers).pairs().front().second ==
        std::vector<std::int64_t>{INT64_MAX, 5});
  CHECK(support::error_of([] {
          test::run<FoldedPairs<Sum, std::int64_t>>(Counts{{"k", INT64_MAX}, {"k", 1}});
        }) == "key \"k\": the sum does not fit in 64 bits");
  const std::vector<std::pair<std::string, double>> reals{{"k", 1e100}, {"k", 0.1}, {"k", -1e100}};
  CHECK(test::run<FoldedPairs<Sum, double>>(reals).pairs().front().second == 0.1);
}

struct Sorting {
  static constexpr bool stateless = true;
  struct Settings {
    std::string path = "_stop";
    std::string stop{};
    void prepare(Setup& setup) { stop = setup.read_file(path); }
  };
  static std::uint32_t partition(std::string_view key, std::uint32_t parts) {
    return static_cast<std::uint32_t>(key.size()) % parts;
  }

  void map(std::string_view line, Emit<std::string, std::int64_t>& emit) const {
    if (line == "boom") throw std::out_of_range("too loud");
    if (line == settings.stop) {
      emit.task().count("STOPPED");
      emit.task().output<std::string>("stopped/" + emit.task().directory())(line);
    } else {
      emit(line, 1);
    }
  }
  const Settings& settings;
};

struct Framed {
  static void start(Emit<std::string, std::int64_t>& emit) {
    emit("start", static_cast<std::int64_t>(emit.task().index()));
  }
  void reduce(std::string_view key, Values<std::int64_t>& values,
              Emit<std::string, std::int64_t>& emit) {
    for (const std::int64_t value : values) total += value;
    emit.task().output<std::string, std::int64_t>("running")(key, total);
  }
  void finish(Emit<std::string, std::int64_t>& emit) const { emit("total", total); }
  std::int64_t total = 0;
};

TEST_CASE("side data, a partitioner, counters and named outputs") {
  support::Random random(1);
  for (int trial = 0; trial < 20; ++trial) {
    Options options = random.stress();
    options.reducers = 3;
    const auto outcome = test::run<Sorting, Framed>(
        test::Tree{{"_stop", "the"}, {"a/1", "the\nx\nyy\nx\nthe"}, {"b/2", "z\nthe"}}, options);
    REQUIRE(
        outcome ==
        Counts{{"start", 0}, {"total", 0}, {"start", 1}, {"total", 3}, {"start", 2}, {"total", 1}});
    CHECK(outcome.parts().at("part-r-00002").back().second == 1);
    CHECK(outcome.counters["STOPPED"] == 3);
    CHECK(outcome.names() == std::vector<std::string>{"running", "stopped/a", "stopped/b"});
    CHECK(outcome.named("running") == Counts{{"x", 2}, {"z", 3}, {"yy", 1}});
    CHECK(outcome.named<std::string, Null>("stopped/a").parts().at("stopped%2Fa-m-00000").size() ==
          2);
  }
}

TEST_CASE("a reducer runs alone") {
  CHECK(test::reduce<Framed>({{"b", {1, 2}}, {"a", {4}}}) == Counts{{"start", 0}, {"total", 7}});
}

TEST_CASE("a mapper's exception gives its file, offset and record, and stays nested") {
  Options options;
  options.threads = 4;
  options.tuning.piece_bytes = 3;
  try {
    test::run<Sorting>(test::Tree{{"_stop", ""}, {"a/1", "fine\nboom\nboom\nboom\n"}}, options);
    FAIL("it did not throw");
  } catch (const DataError& error) {
    CHECK(std::string(error.what()) == "a/1: byte 5: too loud (in the record 'boom')");
    CHECK_THROWS_AS(std::rethrow_if_nested(error), std::out_of_range);
  }
}

struct Histogram {
  static constexpr bool stateless = true;
  static void map(const std::pair<std::string, std::int64_t>& count,
                  Emit<std::int64_t, std::int64_t, Sum>& emit) {
    emit(count.second, 1);
  }
};

TEST_CASE("a chain passes typed pairs") {
  const Job both = chain("both", {job<WordCount>("count"), job<Histogram>("histogram")});
  support::Random random(2);
  for (int trial = 0; trial < 20; ++trial) {
    const auto outcome =
        test::run_job<std::int64_t, std::int64_t>(both, {"a b a", "c a d"}, random.stress());
    REQUIRE(outcome.in_any_order() == std::vector<std::pair<int, int>>{{1, 3}, {3, 1}});
    CHECK(outcome.counters[counter::map_input] == 2);
  }
  CHECK(support::error_of([] {
          test::execute(chain("wrong", {job<WordCount>("a"), job<Doubles>("b")}), {"a"});
        }) == "the pairs are (text, long), but (double, null) was asked for");
}

struct Backwards final : OutputFormat {
  void encode(std::span<const Pair> pairs, Chunk& chunk) const override {
    for (const Pair& pair : pairs)
      chunk.bytes.append(std::string(pair.key.rbegin(), pair.key.rend()) + ";");
  }
};

TEST_CASE("a writer of one's own is chosen by name") {
  Registry registry = standard_registry();
  registry.writers.add("backwards",
                       [](const WriterSetup& /*setup*/) { return std::make_unique<Backwards>(); });
  MemoryFileSystem files(Tree{{"in", "abc de"}});
  Options options;
  options.files = &files;
  options.inputs = {"in"};
  options.output = "-";
  options.writer = "backwards";
  run(job<WordCount>("count"), options, registry);
  CHECK(files.standard_output() == "cba;ed;");
}

TEST_CASE("two runs go on at once, and one can be cancelled from its progress") {
  const std::vector<std::string> lines(200'000, "a b c");
  std::atomic<bool> cancel = false;
  Options cancelled;
  cancelled.threads = 3;
  cancelled.cancel = &cancel;
  cancelled.on_progress = [&](const Progress& progress) { cancel = progress.total == 1'200'000; };
  std::string error;
  std::thread other(
      [&] { error = support::error_of([&] { test::run<WordCount>(lines, cancelled); }); });
  Options options;
  options.threads = 2;
  CHECK(test::run<WordCount>(lines, options) ==
        Counts{{"a", 200'000}, {"b", 200'000}, {"c", 200'000}});
  other.join();
  CHECK(error == "interrupted");
}

struct Rendezvous {
  struct Settings {
    std::atomic<int>* arrived = nullptr;
  };
  void map(std::string_view /*line*/, Emit<std::string>& emit) const {
    ++*settings.arrived;
    while (*settings.arrived < 9) std::this_thread::yield();
    emit("met");
  }
  const Settings& settings;
};

TEST_CASE("as many threads run as were asked for, whatever the cores") {
  test::Tree tree;
  for (int i = 0; i < 9; ++i) tree[std::to_string(i) + "/f"] = "x";
  std::atomic<int> arrived = 0;
  Options options;
  options.threads = 9;
  CHECK(test::run<Rendezvous>(tree, options, {&arrived}).pairs().size() == 9);
}

}  // namespace
