// Inputs for counting and searching words.

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <utility>
#include <vector>

#include "generate_random.hpp"
#include "generate_sources.hpp"
#include "generate_vocabulary.hpp"

namespace sheaf::bench {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t vocabulary_size = 1'000'000;

template <typename AppendWord>
Source lines_of(AppendWord append_word, Random random, std::string_view separator = " ") {
  return {.append_record = [append_word = std::move(append_word), random,
                            separator](std::string& out) mutable {
    append_word(out, random);
    for (auto more = random.between(3, 19); more > 0; --more) {
      out += separator;
      append_word(out, random);
    }
    out += '\n';
  }};
}

Source natural_language(Request request, Spelling spelling, std::string_view separator = " ",
                        std::size_t size = vocabulary_size) {
  Random random(request.seed);
  auto append_word = [words = Vocabulary(spelling, size, random)](std::string& out, Random& dice) {
    out += words.draw(dice);
  };
  return lines_of(std::move(append_word), random, separator);
}

std::vector<fs::path> system_headers() {
  std::vector<fs::path> headers;
  for (const auto& entry : fs::recursive_directory_iterator("/usr/include")) {
    if (entry.is_regular_file()) {
      headers.push_back(entry.path());
    }
  }
  std::ranges::sort(headers);
  return headers;
}

// Peers disagree on what white space is, and some refuse text that is not UTF-8. So tabs become
// spaces, and the few lines with other bytes outside printable ASCII are left out.
void append_plain_lines(const fs::path& file, std::string& out) {
  std::ifstream in(file);
  for (std::string line; std::getline(in, line);) {
    std::ranges::replace(line, '\t', ' ');
    if (std::ranges::all_of(line, [](char byte) { return byte >= ' ' && byte <= '~'; })) {
      out += line;
      out += '\n';
    }
  }
}

}  // namespace

Source text(Request request) { return natural_language(request, Spelling::english); }

Source narrow_text(Request request) {
  return natural_language(request, Spelling::english, " ", 100'000);
}

Source long_words(Request request) { return natural_language(request, Spelling::long_words); }

Source cjk_words(Request request) { return natural_language(request, Spelling::cjk); }

Source cjk_unspaced(Request request) { return natural_language(request, Spelling::cjk, ""); }

Source hot_word(Request request) {
  Random random(request.seed);
  auto append_word = [words = Vocabulary(Spelling::english, vocabulary_size, random)](
                         std::string& out, Random& dice) {
    out += dice.percent(90) ? "error" : words.draw(dice);
  };
  return lines_of(std::move(append_word), random);
}

Source wide_text(Request request) {
  // Too many words to store, so each is spelled anew by a generator seeded with its number.
  auto append_word = [words = (request.bytes / 22) + 1](std::string& out, Random& dice) {
    Random speller(dice.below(words));
    for (auto letters = speller.between(6, 13); letters > 0; --letters) {
      out += speller.pick("abcdefghijklmnopqrstuvwxyz");
    }
  };
  return lines_of(append_word, Random(request.seed));
}

Source source_code(Request request) {
  std::string code;
  for (const fs::path& header : system_headers()) {
    if (code.size() < request.bytes) {
      append_plain_lines(header, code);
    }
  }
  if (code.empty()) {
    throw std::runtime_error("there is no source code in /usr/include");
  }
  return {
      .append_record = [code = std::move(code), start = std::size_t{0}](std::string& out) mutable {
        const std::size_t end = code.find('\n', start) + 1;
        out.append(code, start, end - start);
        start = end % code.size();
      }};
}

}  // namespace sheaf::bench
