// The three warmest readings of each station, from lines of "STATION DEGREES". The shuffle sorts a
// station's readings, so the reducer holds none of them.

#include "sheaf/fields.hpp"
#include "sheaf/main.hpp"

namespace {

using Key = std::tuple<std::string, sheaf::Descending<double>>;

struct Readings {
  static constexpr bool stateless = true;
  static constexpr std::size_t group_by = 1;

  static void map(std::string_view line, sheaf::Emit<Key, double>& emit) {
    const std::size_t space = line.find(' ');
    const sheaf::Field number =
        sheaf::to_number(sheaf::Field::of_bytes(line.substr(std::min(space, line.size()))));
    if (number.is_null()) throw sheaf::Error("expected STATION DEGREES");
    const auto degrees = static_cast<double>(number.number());
    emit({line.substr(0, space), degrees}, degrees);
  }
};

struct Warmest {
  static constexpr bool stateless = true;

  static void reduce(const Key& key, sheaf::Values<double>& readings,
                     sheaf::Emit<std::string, std::vector<double>>& emit) {
    std::vector<double> warmest;
    for (const double degrees : readings) {
      warmest.push_back(degrees);
      if (warmest.size() == 3) break;
    }
    emit(std::get<0>(key), warmest);
  }
};

}  // namespace

int main(int argc, char** argv) {
  return sheaf::main(argc, argv, {sheaf::job<Readings, Warmest>("warmest")});
}
