// k-means as a loop of jobs, in a program that embeds sheaf:
//   kmeans POINTS.csv X,Y X,Y ...
// The file has the columns x and y, and the other arguments are the first guesses.

#include <iostream>
#include <sstream>

#include "sheaf/fields.hpp"
#include "sheaf/formats.hpp"
#include "sheaf/job.hpp"

namespace {

using Point = std::pair<double, double>;

/// A mean cannot be folded, but its sums can. Exact sums make every run end at the same centres.
struct Mean {
  struct State {
    sheaf::ExactSum x;
    sheaf::ExactSum y;
    std::int64_t count = 0;
    static constexpr auto fields = std::tuple{&State::x, &State::y, &State::count};
  };

  static State start(const Point& point) {
    State sums;
    add(sums, point);
    return sums;
  }
  static void add(State& sums, const Point& point) {
    sums.x.add(point.first);
    sums.y.add(point.second);
    ++sums.count;
  }
  static void merge(State& sums, const State& more) {
    sums.x.add(more.x);
    sums.y.add(more.y);
    sums.count += more.count;
  }
  static Point finish(const State& sums) {
    const auto count = static_cast<double>(sums.count);
    return {sums.x.value() / count, sums.y.value() / count};
  }
};

struct Nearest {
  static constexpr bool stateless = true;

  struct Settings {
    std::vector<Point> centres;
    static void prepare(sheaf::Setup& setup) { setup.read_fields({"x", "y"}); }
  };

  void map(const sheaf::Record& record, sheaf::Emit<std::int64_t, Point, Mean>& emit) const {
    const auto coordinate = [&](std::size_t i) {
      const sheaf::Field number = sheaf::to_number(record.fields[i]);
      if (number.is_null()) throw sheaf::Error("a coordinate is missing");
      return static_cast<double>(number.number());
    };
    const Point point{coordinate(0), coordinate(1)};
    const auto distance = [&](const Point& centre) {
      return std::hypot(centre.first - point.first, centre.second - point.second);
    };
    emit(std::ranges::min_element(settings.centres, {}, distance) - settings.centres.begin(),
         point);
  }

  const Settings& settings;
};

std::vector<Point> cluster(const std::string& input, std::vector<Point> centres) {
  sheaf::Options options;
  options.inputs = {input};
  for (std::vector<Point> last; last != centres;) {
    last = centres;
    const sheaf::Result result = sheaf::run(sheaf::job<Nearest>("nearest", {centres}), options);
    for (const auto& [index, mean] : result.pairs.as<std::int64_t, Point>())
      centres[static_cast<std::size_t>(index)] = mean;
  }
  return centres;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.size() < 2) throw sheaf::UsageError("usage: kmeans POINTS.csv X,Y X,Y ...");
  std::vector<Point> centres;
  for (const std::string& guess : std::span(arguments).subspan(1)) {
    char comma = 0;
    Point& centre = centres.emplace_back();
    if (!(std::istringstream(guess) >> centre.first >> comma >> centre.second))
      throw sheaf::UsageError(guess + " is not X,Y");
  }
  for (const auto& [x, y] : cluster(arguments.front(), centres)) std::cout << x << ',' << y << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
