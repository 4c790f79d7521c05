// 1,000 small runs through the test harness, each checked.

#include <cstdio>

#include "sheaf/testing.hpp"

namespace {

struct WordCount {
  static void map(std::string_view line, sheaf::Emit<std::string, std::int64_t, sheaf::Sum>& emit) {
    for (auto word : sheaf::words(line)) emit(word, 1);
  }
};

}  // namespace

int main() try {
  for (int run = 0; run < 1000; ++run) {
    const std::string word = std::to_string(run);
    sheaf::test::run<WordCount>({"a " + word + " a"})
        .expect(std::vector<std::pair<std::string, std::int64_t>>{{word, 1}, {"a", 2}});
  }
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
