#include "jobs/jobs.hpp"

namespace sheaf::jobs {
namespace {

struct WordCount {
  static constexpr bool stateless = true;

  static void map(std::string_view line, Emit<std::string, std::int64_t, Sum>& emit) {
    for (const std::string_view word : words(line)) emit(word, 1);
  }
};

}  // namespace

Job word_count() {
  return job<WordCount>("wordcount")
      .describe("Count the words, which ASCII white space parts", "books -o counts");
}

}  // namespace sheaf::jobs
