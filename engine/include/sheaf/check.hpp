#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

#include "sheaf/options.hpp"
#include "sheaf/registry.hpp"

namespace sheaf {

struct Job;

/// Something that a job's result must not depend on.
enum class Dependence : std::uint8_t {
  chance,        // A clock or randomness.
  static_state,  // What earlier tasks or runs left in the process.
  false_statelessness,
  splits,
  value_order,
  combining,
  threads,
  spills,
  parts,  // Tried only where several reducers are asked for.
};

struct CheckReport {
  struct Finding {
    Dependence cause;
    std::string change;              // What was done differently.
    std::vector<std::string> input;  // The fewest records found to show it, as "file: record".
    std::vector<std::string> usual;  // Both results, in sorted order.
    std::vector<std::string> varied;
    std::string advice{};  // In place of the usual one, which is for C++ and scripts.
  };

  std::uint64_t seed = 0;
  std::size_t records = 0;
  std::size_t files = 0;
  std::size_t changes = 0;
  std::vector<Finding> findings;
  bool wrote_nothing = false;

  bool depends_on(Dependence cause) const;
  /// True if nothing was found.
  explicit operator bool() const { return findings.empty(); }
  std::string text() const;
};

std::ostream& operator<<(std::ostream& out, const CheckReport& report);

class NothingToCheck : public Error {
 public:
  NothingToCheck() : Error("the input is empty, so there is nothing to check the job on") {}
};

struct CheckOptions {
  std::uint64_t seed = 1;
  std::size_t most_records = 20'000;
  /// The last run waits until this long after the first, so that a clock of whole seconds has
  /// moved.
  double clock_seconds = 1.05;
  /// The split strategy that gives the usual result, and those of the engine's to compare it with.
  std::string baseline = "directory";
  std::vector<std::string> strategies{"pack", "file", "size", "combine"};
  /// Hears what is being tried, in words. It may be unset.
  std::function<void(const std::string&)> on_step{};
};

/// Runs a job on a sample of its input under seeded changes, each in a process of its own, and
/// shrinks the input of any that changes the result. If the unchanged job fails, it shrinks that
/// input too, and throws. No other thread may be running a job meanwhile.
CheckReport check(const Job& job, const Options& options, const Registry& registry,
                  const CheckOptions& how = {});

/// What is missing, unexpected and out of order in `actual`, or "" if the two are the same.
std::string describe_mismatch(const std::vector<std::string>& expected,
                              const std::vector<std::string>& actual, bool in_order = true);

}  // namespace sheaf
