#include "generate_vocabulary.hpp"

#include <bit>
#include <unordered_set>

namespace sheaf::bench {
namespace {

// The grep workload searches for this word, so it is the same for every seed.
constexpr std::string_view rare_word = "winnowing";
constexpr std::size_t rare_word_rank = 20'000;

std::string english_letters(std::size_t count, Random& random) {
  constexpr std::string_view by_frequency =
      "eeeeeeeeeeeetttttttttaaaaaaaaoooooooiiiiiiinnnnnnnsssssshhhhhhrrrrrr"
      "ddddllllcccuuummwwffggyyppbvkjxqz";
  std::string word(count, ' ');
  for (char& letter : word) {
    letter = random.pick(by_frequency);
  }
  return word;
}

std::string ideographs(std::size_t count, Random& random) {
  constexpr std::uint64_t first = 0x4e00;
  constexpr std::uint64_t in_common_use = 7'000;
  std::string word;
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t code_point = first + random.below(in_common_use);
    word += static_cast<char>(0xe0 | (code_point >> 12));
    word += static_cast<char>(0x80 | ((code_point >> 6) & 0x3f));
    word += static_cast<char>(0x80 | (code_point & 0x3f));
  }
  return word;
}

std::string invent_word(Spelling spelling, std::size_t rank, Random& random) {
  const std::size_t rarity = std::bit_width(rank);
  if (spelling == Spelling::cjk) {
    return ideographs(random.between(1, 2) + (rarity / 8), random);
  }
  if (spelling == Spelling::long_words) {
    return english_letters(random.between(20, 60), random);
  }
  const std::size_t compound = random.percent(12) ? random.between(1, 9) : 0;
  return english_letters(random.between(1, 4) + (rarity / 4) + compound, random);
}

}  // namespace

Vocabulary::Vocabulary(Spelling spelling, std::size_t size, Random& random) {
  std::unordered_set<std::string> words(size);
  while (words.size() < size) {
    const std::size_t rank = words.size();
    const std::string word = rank == rare_word_rank && !words.contains(std::string(rare_word))
                                 ? std::string(rare_word)
                                 : invent_word(spelling, rank, random);
    if (words.insert(word).second) {
      letters_ += word;
      starts_.push_back(static_cast<std::uint32_t>(letters_.size()));
    }
  }
}

}  // namespace sheaf::bench
