// Jobs that are written against sheaf/program.hpp alone, as another language's would be, and the
// columns that they are given.

#include "sheaf/program.hpp"

#include "sheaf/testing.hpp"
#include "support/support.hpp"

namespace {

using namespace sheaf;

/// Counts the records of each value of the field `k`, and tells of each phase that it is in.
class CountByField final : public Program {
 public:
  using Listener = std::function<void(std::string_view phase)>;
  explicit CountByField(Listener listener) : listener_(std::move(listener)) {}

  std::unique_ptr<Program> clone() const override { return std::make_unique<CountByField>(*this); }

  PreparedJob prepare(Setup& /*setup*/) const override {
    listener_("plan");
    PreparedJob job;
    job.request = {{Kind::null}, {"k"}};
    job.map_worker = [this](FoldLimits /*limits*/) { return std::make_unique<Worker>(listener_); };
    job.map_key = job.output_key = {Kind::text};
    job.map_value = job.output_value = {Kind::int64};
    job.combine = add_up("combine");
    job.reduce = add_up("reduce");
    return job;
  }

  TrialResult run_trial(const std::function<std::string()>& trial,
                        const Options& /*options*/) const override {
    listener_("trial");
    return {trial()};
  }

 private:
  struct Worker final : MapWorker {
    explicit Worker(const Listener& told) : listener(told) {}
    void map(TaskState& /*task*/, BatchSource& batches, Collector& output) override {
      Buffer scratch;
      std::vector<Field> keys;
      while (const Batch* batch = batches.next()) {
        listener("map");
        batch->copy_rows(keys);
        for (std::size_t row = 0; row < batch->records.size(); ++row)
          output.add(keys[row].bytes, encode<std::int64_t>(1, scratch));
      }
    }
    const Listener& listener;
  };

  Reduce add_up(std::string_view phase) const {
    return [this, phase](TaskState& /*task*/, Groups& groups, Collector& output) {
      for (Buffer scratch; groups.next_group();) {
        listener_(phase);
        std::int64_t total = 0;
        for (; groups.has_value(); groups.advance())
          total += decode<std::int64_t>(groups.pair().value);
        output.add(groups.key(), encode<std::int64_t>(total, scratch));
      }
    };
  }

  Listener listener_;
};

Job count_job(CountByField::Listener listener) {
  return {"count", {Step(std::make_unique<CountByField>(std::move(listener)))}};
}

test::Tree tables() { return {{"a/1.csv", "k,v\nx,1\ny,2\n"}, {"b/2.csv", "v,k\n3,x\n"}}; }

TEST_CASE("a program runs, and is checked in trials that it starts itself") {
  std::atomic<std::size_t> trials = 0;
  std::atomic<std::size_t> plans = 0;
  const Job job = count_job([&](std::string_view phase) {
    trials += phase == "trial" ? 1 : 0;
    plans += phase == "plan" ? 1 : 0;
  });
  CHECK(test::execute(job, tables()).pairs.lines() ==
        std::vector<std::string>{"\"x\" -> 2", "\"y\" -> 1"});

  const CheckReport report = test::check(job, tables());
  CHECK(report);
  CHECK(trials == report.changes + 1);
  CHECK(plans > trials);  // A fork would have hidden them.
}

class FunctionOrder final : public KeyOrder {
 public:
  using Compare = std::function<int(std::string_view, std::string_view)>;
  explicit FunctionOrder(Compare compare) : compare_(std::move(compare)) {}

  int compare(std::string_view left, std::string_view right) const override {
    return compare_(left, right);
  }
  void rank(std::span<const std::string_view> keys, std::span<std::uint32_t> ranks) const override {
    std::ranges::transform(keys, ranks.begin(), [&](std::string_view key) {
      const auto is_below = [&](std::string_view other) { return compare_(other, key) < 0; };
      return std::min(std::ranges::count_if(keys, is_below), std::ssize(keys) - 1);
    });
  }

 private:
  Compare compare_;
};

/// Shuffles lines of the form KEY=VALUE, and changes nothing.
class PassOn final : public Program {
 public:
  PassOn(std::shared_ptr<const KeyOrder> order, bool combines)
      : order_(std::move(order)), combines_(combines) {}

  std::unique_ptr<Program> clone() const override { return std::make_unique<PassOn>(*this); }

  PreparedJob prepare(Setup& /*setup*/) const override {
    PreparedJob job;
    job.map_worker = [](FoldLimits /*limits*/) { return std::make_unique<Worker>(); };
    job.map_key = job.map_value = job.output_key = job.output_value = {Kind::text};
    job.key_order = order_;
    job.partitioner = [](std::string_view key, std::uint32_t parts) {
      return static_cast<std::uint32_t>(key.size()) % parts;
    };
    job.reduce = [](TaskState& /*task*/, Groups& groups, Collector& output) {
      while (groups.next_group()) {
        for (; groups.has_value(); groups.advance()) output.add(groups.key(), groups.pair().value);
      }
    };
    job.combine = combines_ ? job.reduce : nullptr;
    job.combines_in_task = true;
    return job;
  }

 private:
  struct Worker final : MapWorker {
    void map(TaskState& /*task*/, BatchSource& batches, Collector& output) override {
      while (const Batch* batch = batches.next()) {
        for (const Batch::Item& line : batch->records) {
          const std::size_t equals = line.bytes.find('=');
          output.add(line.bytes.substr(0, equals), line.bytes.substr(equals + 1));
        }
      }
    }
  };

  std::shared_ptr<const KeyOrder> order_;
  bool combines_;
};

/// Returns the lines that went in, in task order, and those that came out.
std::pair<std::vector<std::string>, std::vector<std::string>> pass_on(
    support::Random& random, const FunctionOrder::Compare& compare, std::uint32_t reducers) {
  test::Tree tree;
  std::vector<std::string> lines;
  for (const char* name : {"in/a/1", "in/a/2", "in/b/1", "in/c/1"}) {
    for (std::size_t count = random.below(150); count > 0; --count) {
      const std::size_t longest = random.one_in(200) ? 40'000 : 1;
      lines.push_back("k" + random.text(3, "abc") + "=" + random.text(longest, "xy"));
      tree[name] += lines.back() + "\n";
    }
    tree.try_emplace(name);
  }
  MemoryFileSystem files(tree);
  Options options = random.stress();
  options.files = &files;
  options.inputs = {"in"};
  options.reducers = reducers;
  const bool combines = random.one_in(2);
  const auto order = compare ? std::make_shared<FunctionOrder>(compare) : nullptr;
  const Result result = run({"pass", {Step(std::make_unique<PassOn>(order, combines))}}, options);
  CHECK(result.counters[counter::combine_input] == (combines ? std::ssize(lines) : 0));
  std::vector<std::string> output;
  for (const auto& [key, value] : result.pairs.as<std::string, std::string>())
    output.push_back(key + "=" += value);
  return {lines, output};
}

TEST_CASE("a program's own order and combiner keep equal keys in the order of their emits") {
  for (std::uint64_t seed = 0; seed < support::trials(120); ++seed) {
    INFO("seed ", seed);
    support::Random random(seed);
    const auto reducers = static_cast<std::uint32_t>(1 + random.below(3));
    const bool is_own = seed % 2 == 0;
    const auto compare = [&](std::string_view left, std::string_view right) {
      return is_own ? right.back() - left.back() : left.compare(right);
    };
    auto [expected, output] =
        pass_on(random, is_own ? FunctionOrder::Compare(compare) : nullptr, reducers);
    std::ranges::stable_sort(expected, [&](std::string_view left, std::string_view right) {
      left = left.substr(0, left.find('='));
      right = right.substr(0, right.find('='));
      return std::pair(left.size() % reducers, compare(left, right)) <
             std::pair(right.size() % reducers, 0);
    });
    REQUIRE(output == expected);
  }
}

TEST_CASE("an order that contradicts itself loses no pair") {
  for (std::uint64_t seed = 0; seed < support::trials(60); ++seed) {
    INFO("seed ", seed);
    support::Random random(seed);
    const auto compare = [seed](std::string_view left, std::string_view right) {
      const std::hash<std::string_view> hash;
      return static_cast<int>((hash(left) ^ (hash(right) >> 7U) ^ seed) % 3) - 1;
    };
    auto [expected, output] = pass_on(random, compare, 2);
    std::ranges::sort(expected);
    std::ranges::sort(output);
    REQUIRE(output == expected);
  }
}

TEST_CASE("a job can be cancelled in each phase, and leaves nothing") {
  for (const std::string_view phase : {"plan", "map", "combine", "reduce"}) {
    for (const std::uint32_t reducers : {0U, 2U}) {
      if (reducers == 0 && phase != "plan" && phase != "map") continue;
      INFO(phase, " with ", reducers, " reducers");
      std::atomic<bool> cancel = false;
      MemoryFileSystem files(tables());
      Options options;
      options.files = &files;
      options.inputs = {"a", "b"};
      options.output = "out";
      options.reducers = reducers;
      options.cancel = &cancel;
      const Job job = count_job([&](std::string_view now) {
        if (now == phase) cancel = true;
      });
      CHECK_THROWS_AS(run(job, options), Cancelled);
      CHECK(files.tree() == tables());
    }
  }
}

Field field_of(Kind kind, std::string_view text, support::Random& random) {
  if (kind == Kind::any)
    kind = std::array{Kind::boolean, Kind::int64, Kind::float64, Kind::text}.at(random.below(4));
  const auto bits = static_cast<std::int64_t>(random.bits());
  if (kind == Kind::boolean) return Field::of_integer(bits & 1, kind);
  if (is_real(kind)) return Field::of_real(static_cast<double>(bits % 1000) / 8, kind);
  if (is_integer(kind)) return Field::of_integer(bits >> (kind == Kind::int64 ? 0 : 56));
  return Field::of_bytes(text.substr(random.below(text.size()), random.below(30)), kind);
}

TEST_CASE("a column gives back what was added") {
  support::Random random(1);
  const std::string apart = random.text(200, "abc") + "d";
  for (const Kind kind : {Kind::boolean, Kind::int8, Kind::int16, Kind::vint, Kind::int64,
                          Kind::float32, Kind::float64, Kind::text, Kind::bytes, Kind::any}) {
    Batch batch({Type{kind}});
    batch.storage.assign(random.text(200, "xyz") + "w");
    for (const std::size_t nulls : {1000U, 2U, 40U}) {
      batch.clear();
      std::vector<Field> added(random.below(100));
      for (Field& field : added) {
        if (!random.one_in(nulls))
          field = field_of(kind, random.one_in(2) ? apart : batch.storage.view(), random);
        batch.add("", 0);
        batch.add_field(0, field);
      }
      std::vector<Field> rows;
      batch.copy_rows(rows);
      for (std::size_t row = 0; row < added.size(); ++row) {
        REQUIRE(rows[row].kind == added[row].kind);
        REQUIRE(to_string(rows[row]) == to_string(added[row]));
      }
    }
  }
}

TEST_CASE("columns have the buffers that Arrow's format specifies") {
  Batch batch({{Kind::text}, {Kind::int16}});
  batch.storage.assign("..short..more than twelve");
  const std::string_view read = batch.storage.view();
  for (const Field& text : {Field::of_bytes(read.substr(2, 5)), Field::of_bytes(read.substr(9)),
                            Field{}, Field::of_bytes("in no read buffer")})
    batch.add_field(0, text);
  for (const std::int64_t number : {1, -2}) batch.add_field(1, Field::of_integer(number));

  const Column& texts = batch.columns[0];
  REQUIRE(texts.validity.size() == 1);
  CHECK(load<std::uint8_t>(texts.validity.data()) % 16 ==
        0x0b);  // Arrow leaves the other bits open.
  CHECK(texts.views.view() == support::unhex("0500000073686f727400000000000000"
                                             "100000006d6f72650000000009000000"
                                             "00000000000000000000000000000000"
                                             "11000000696e206e0100000000000000"));
  CHECK(texts.shared_data.data() == read.data());
  CHECK(texts.own_data.view() == "in no read buffer");
  CHECK(batch.columns[1].validity.empty());
  CHECK(batch.columns[1].numbers.view() == support::unhex("0100feff"));
}

struct Counted {
  static inline std::atomic<int> decoded = 0;
  void read_fields(java::DataInput& in) {
    number = in.read_int();
    ++decoded;
  }
  std::int32_t number = 0;
};

struct NumberCounter {
  static void map(const Counted& record, Emit<std::int32_t>& emit) { emit(record.number); }
};

TEST_CASE("a Java struct is decoded once") {
  const auto outcome = test::map<NumberCounter>(test::Tree{{"in/f", java::bytes_of(7, 8, 9)}});
  CHECK(outcome.set().lines() == std::vector<std::string>{"7", "8", "9"});
  CHECK(Counted::decoded == 3);
}

}  // namespace
