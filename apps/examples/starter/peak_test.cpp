#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <sheaf/testing.hpp>

#include "peak.cpp"  // NOLINT(bugprone-suspicious-include): a job this small needs no header

TEST_CASE("each directory has its own peak") {
  using sheaf::java::bytes_of;
  using Peaks = std::vector<std::pair<std::string, double>>;
  const sheaf::test::Tree tree{{"mon/a", bytes_of(Trade{"X", 1, 9.5})},
                               {"mon/b", bytes_of(Trade{"X", 2, 7.0})},
                               {"tue/a", bytes_of(Trade{"X", 3, 4.0})}};
  CHECK(sheaf::test::run<Peak>(tree) == Peaks{{"mon", 9.5}, {"tue", 4.0}});
  CHECK(sheaf::test::check<Peak>(tree));
}
