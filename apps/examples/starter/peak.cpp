// The highest price in each directory of Java records: peak run peak dumps

#include <algorithm>
#include <sheaf/java.hpp>
#include <sheaf/main.hpp>

/// As Java wrote it: writeUTF, writeLong, writeDouble.
struct Trade {
  sheaf::java::Utf symbol;
  std::int64_t time = 0;
  double price = 0;
  static constexpr auto fields = std::tuple{&Trade::symbol, &Trade::time, &Trade::price};
};

/// One instance sees all of one directory.
struct Peak {
  static constexpr bool whole_directory = true;

  void map(const Trade& trade) { high = std::max(high.value_or(trade.price), trade.price); }
  void finish(sheaf::Emit<std::string, double>& emit) const {
    if (high) emit(emit.task().directory(), *high);
  }

  std::optional<double> high;
};

#ifndef DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
int main(int argc, char** argv) {
  std::vector<sheaf::Job> jobs = sheaf::standard_jobs();
  jobs.push_back(sheaf::job<Peak>("peak"));
  return sheaf::main(argc, argv, jobs);
}
#endif
