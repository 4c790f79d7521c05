// Inputs for sorting lines.

#include <array>

#include "generate_random.hpp"
#include "generate_sources.hpp"

namespace sheaf::bench {
namespace {

constexpr std::size_t line_size = 100;

// A key is a number below `key_space` in nine digits of printable ASCII, and one more at random.
constexpr std::uint64_t radix = '~' - '!' + 1;
constexpr std::size_t key_digits = 9;
constexpr std::uint64_t key_space = [] {
  std::uint64_t power = 1;
  for (std::size_t i = 0; i < key_digits; ++i) {
    power *= radix;
  }
  return power;
}();

char digit(std::uint64_t number) { return static_cast<char>('!' + (number % radix)); }

void append_line(std::string_view prefix, std::uint64_t key, Random& random, std::string& out) {
  std::array<char, line_size> line{};
  std::size_t size = prefix.copy(line.data(), prefix.size());
  for (std::size_t place = key_digits; place > 0; --place, key /= radix) {
    line[size + place - 1] = digit(key);
  }
  size += key_digits;
  for (std::uint64_t digits = 0; size < line_size - 1; ++size, digits /= radix) {
    if (digits < radix) {
      digits = random.below(key_space);
    }
    line[size] = digit(digits);
  }
  line.back() = '\n';
  out.append(line.data(), line.size());
}

Source shuffled(Request request, std::string_view prefix) {
  return {.append_record = [prefix, random = Random(request.seed)](std::string& out) mutable {
    append_line(prefix, random.below(key_space), random, out);
  }};
}

Source monotonic(Request request, bool ascending) {
  const std::uint64_t step = key_space / ((request.bytes / line_size) + 1);
  return {.append_record = [=, floor = std::uint64_t{0},
                            random = Random(request.seed)](std::string& out) mutable {
    const std::uint64_t key = floor + random.below(step);
    floor += step;
    append_line("", ascending ? key : key_space - 1 - key, random, out);
  }};
}

}  // namespace

Source random_lines(Request request) { return shuffled(request, ""); }

Source prefixed_lines(Request request) {
  constexpr std::string_view prefix =
      "https://archive.example.org/collections/2019/crawl/segments/";
  static_assert(prefix.size() == 60);
  return shuffled(request, prefix);
}

Source sorted_lines(Request request) { return monotonic(request, /*ascending=*/true); }

Source reversed_lines(Request request) { return monotonic(request, /*ascending=*/false); }

Source equal_lines(Request request) {
  std::string line;
  random_lines(request).append_record(line);
  return {.append_record = [line](std::string& out) { out += line; }};
}

}  // namespace sheaf::bench
