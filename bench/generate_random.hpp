#pragma once

#include <cmath>
#include <cstdint>
#include <string_view>

namespace sheaf::bench {

// SplitMix64. The distributions of <random> differ between standard libraries, and are slow.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  std::uint64_t below(std::uint64_t limit) { return next() % limit; }

  // Both ends are included.
  std::uint64_t between(std::uint64_t low, std::uint64_t high) {
    return low + below(high - low + 1);
  }

  bool percent(std::uint64_t chance) { return below(100) < chance; }

  // In [0, 1).
  double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }

  char pick(std::string_view alphabet) { return alphabet[below(alphabet.size())]; }

  // A rank below `limit` whose chance is close to proportional to 1 / (rank + 1): Zipf's law.
  std::uint64_t zipf(std::uint64_t limit) {
    const double octaves = std::log2(static_cast<double>(limit));
    return static_cast<std::uint64_t>(std::exp2(fraction() * octaves)) - 1;
  }

 private:
  std::uint64_t state_;
};

}  // namespace sheaf::bench
