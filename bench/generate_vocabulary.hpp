#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "generate_random.hpp"

namespace sheaf::bench {

enum class Spelling : std::uint8_t {
  english,     // English letter frequencies; rarer words are longer
  long_words,  // the same letters, 20 to 60 of them
  cjk,         // one to four ideographs
};

// Distinct invented words, drawn with the frequencies of natural language.
class Vocabulary {
 public:
  Vocabulary(Spelling spelling, std::size_t size, Random& random);

  // The view lives as long as the vocabulary.
  std::string_view draw(Random& random) const {
    const std::size_t rank = random.zipf(starts_.size() - 1);
    return std::string_view(letters_).substr(starts_[rank], starts_[rank + 1] - starts_[rank]);
  }

 private:
  std::string letters_;
  std::vector<std::uint32_t> starts_{0};
};

}  // namespace sheaf::bench
