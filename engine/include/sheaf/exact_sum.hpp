#pragma once

#include <cstdint>
#include <memory>

#include "sheaf/encoding.hpp"

namespace sheaf {

/// A total of 64-bit integers, which cannot overflow on the way.
struct WideSum {
  Int128 total = 0;
};

/// In as few bytes as the total needs. Not ordered, so not for keys.
template <>
struct Encoding<WideSum> {
  using Argument = WideSum;
  static Type type() { return {Kind::bytes}; }
  static void put(Buffer& out, WideSum sum) {
    while (sum.total < -64 || sum.total >= 64) {
      out.push_back(static_cast<char>(sum.total | 0x80));
      sum.total >>= 7;
    }
    out.push_back(static_cast<char>(sum.total & 0x7f));
  }
  static WideSum take(Decoder& in) {
    Int128 total = 0;
    for (int shift = 0;; shift += 7) {
      const int byte = in.take<std::uint8_t>();
      if (byte < 0x80) return {total + (Int128{(byte ^ 0x40) - 0x40} << shift)};
      total += Int128{byte & 0x7f} << shift;
    }
  }
};

/// A sum of doubles with no rounding until value(), so the order of adding cannot show.
class ExactSum {
 public:
  void add(double value);
  void add(WideSum sum) { add_scaled(sum.total, 0); }
  void add(const ExactSum& other);
  /// The nearest double, ties to even.
  double value() const;

  std::size_t heap_bytes() const { return overflow_ ? 400 : 0; }
  void put(Buffer& out) const;
  static ExactSum take(Decoder& in);

 private:
  struct Overflow;

  void add_scaled(Int128 mantissa, int exponent);

  // The sum is mantissa_ * 2^exponent_, plus overflow_ for terms too far from it in magnitude.
  Int128 mantissa_ = 0;
  int exponent_ = 0;
  float non_finite_ = 0;  // The sum of the infinities and NaNs.
  std::shared_ptr<const Overflow> overflow_;
};

template <>
struct Encoding<ExactSum> {
  using Argument = ExactSum;
  static Type type() { return {Kind::bytes}; }
  static void put(Buffer& out, const ExactSum& sum) { sum.put(out); }
  static ExactSum take(Decoder& in) { return ExactSum::take(in); }
};

}  // namespace sheaf
