// Each planted bug is caught, for its own cause, and its repaired twin passes.

#include <ctime>
#include <set>

#include "sheaf/testing.hpp"
#include "support/support.hpp"

namespace {

using namespace sheaf;
using EmitNumbers = Emit<std::string, std::int64_t>;

/// Lines of "KEY NUMBER".
test::Tree input() {
  support::Random random(1);
  test::Tree tree;
  for (const char* path : {"a/1", "a/2", "b/3", "b/4", "c/5"}) {
    for (int i = 0; i < 20; ++i)
      tree[path] +=
          std::string(1, "xyz"[random.below(3)]) + " " + std::to_string(random.below(1000)) + "\n";
  }
  return tree;
}

std::string_view key_of(std::string_view line) { return line.substr(0, 1); }
std::int64_t number_of(std::string_view line) { return std::stoll(std::string(line.substr(2))); }

void check_finds(const CheckReport& report, Dependence cause, std::size_t most_records) {
  INFO(report);
  REQUIRE(report.findings.size() == 1);
  CHECK(report.findings.front().cause == cause);
  CHECK(report.findings.front().input.size() <= most_records);
  CHECK(report.findings.front().usual != report.findings.front().varied);
}

struct Average {
  void operator()(double& mean, const double& next) const { mean = (mean + next) / 2; }
};

template <class Fold>
struct Folded {
  static void map(std::string_view line, Emit<std::string, double, Fold>& emit) {
    emit(key_of(line), static_cast<double>(number_of(line)));
  }
};

TEST_CASE("a mean used as a fold") {
  check_finds(test::check<Folded<Average>>(input()), Dependence::combining, 5);
  CHECK(test::check<Folded<Sum>>(input()));
}

template <bool TakesFirst>
struct Reducer {
  static void reduce(std::string_view key, Values<std::int64_t>& values, EmitNumbers& emit) {
    std::int64_t total = 0;
    for (const std::int64_t value : values) {
      total += value;
      if (TakesFirst) break;
    }
    emit(key, total);
  }
};

struct Plain {
  static void map(std::string_view line, EmitNumbers& emit) { emit(key_of(line), number_of(line)); }
};

TEST_CASE("a reducer that takes the first value") {
  check_finds(test::check<Plain, Reducer<true>>(input()), Dependence::value_order, 2);
  CHECK(test::check<Plain, Reducer<false>>(input()));
}

template <bool Resets>
struct GroupSizes {
  void reduce(std::string_view key, Values<std::int64_t>& values, EmitNumbers& emit) {
    if (Resets) count = 0;
    for ([[maybe_unused]] const std::int64_t value : values) ++count;
    emit(key, count);
  }
  std::int64_t count = 0;
};

TEST_CASE("a reducer that carries state from group to group") {
  Options options;
  options.reducers = 3;
  check_finds(test::check<Plain, GroupSizes<false>>(input(), options), Dependence::parts, 2);
  CHECK(test::check<Plain, GroupSizes<true>>(input(), options));
}

template <bool Stateless, bool WholeDirectory>
struct Numbering {
  static constexpr bool stateless = Stateless;
  static constexpr bool whole_directory = WholeDirectory;
  void map(std::string_view line, EmitNumbers& emit) { emit(line, ++count); }
  std::int64_t count = 0;
};

TEST_CASE("state that is carried across files") {
  check_finds(test::check<Numbering<false, false>>(input()), Dependence::splits, 2);
  check_finds(test::check<Numbering<true, false>>(input()), Dependence::false_statelessness, 2);
  CHECK(test::check<Numbering<false, true>>(input()));

  Options options;
  options.split = "size";
  CHECK_THROWS_AS((test::run<Numbering<false, true>>(input(), options)), UsageError);
}

template <bool InStatic>
struct FirstSight {
  static constexpr bool whole_directory = true;
  void map(std::string_view line, EmitNumbers& emit) {
    static std::set<std::string> shared;
    if ((InStatic ? shared : own).emplace(key_of(line)).second) emit(key_of(line), number_of(line));
  }
  std::set<std::string> own;
};

TEST_CASE("state in a static") {
  check_finds(test::check<FirstSight<true>>(input()), Dependence::static_state, 2);
  CHECK(test::check<FirstSight<false>>(input()));
}

enum class Stamp : std::uint8_t { random, seconds, data };

template <Stamp By>
struct Stamped {
  static void map(std::string_view line, EmitNumbers& emit) {
    if constexpr (By == Stamp::random) emit(line, std::random_device()());
    if constexpr (By == Stamp::seconds) emit(line, std::time(nullptr));
    if constexpr (By == Stamp::data) emit(line, number_of(line));
  }
};

TEST_CASE("a clock or randomness") {
  check_finds(test::check<Stamped<Stamp::random>>(input()), Dependence::chance, 1);
  const CheckReport report = test::check<Stamped<Stamp::seconds>>({"x 1"}, {}, {.seed = 7});
  CHECK(report.depends_on(Dependence::chance));
  CHECK(report.text().ends_with("seed 7\n"));
  CHECK(test::check<Stamped<Stamp::data>>(input(), {}, {}));
}

}  // namespace
