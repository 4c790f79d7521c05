#include "sheaf/exact_sum.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

// GCC takes the inactive half of a union in Boost for an uninitialised value.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <boost/multiprecision/cpp_int.hpp>

namespace sheaf {
namespace {

using BigInt = boost::multiprecision::cpp_int;

/// Every double is a whole multiple of two to this power.
constexpr int least_exponent = -1074;
constexpr int mantissa_bits = 53;

BigInt in_least_units(Int128 mantissa, int exponent) {
  return BigInt(mantissa) * (BigInt(1) << (exponent - least_exponent));
}

/// Multiplies by 2^bits, unless the product would not fit.
bool shift_left(Int128& value, int bits) {
  if (bits >= 127 || (value << bits) >> bits != value) return false;
  value <<= bits;
  return true;
}

double nearest_double(const BigInt& units) {
  if (units == 0) return 0;
  const BigInt magnitude = abs(units);
  const int dropped = std::max(0, static_cast<int>(msb(magnitude)) + 1 - mantissa_bits);
  auto kept = static_cast<std::uint64_t>(magnitude >> dropped);
  if (dropped > 0 && bit_test(magnitude, static_cast<unsigned>(dropped - 1))) {
    const bool tie = static_cast<int>(lsb(magnitude)) == dropped - 1;
    kept += tie ? kept & 1U : 1;
  }
  return units.sign() * std::ldexp(static_cast<double>(kept), dropped + least_exponent);
}

}  // namespace

struct ExactSum::Overflow {
  BigInt units;
};

void ExactSum::add(double value) {
  if (!std::isfinite(value)) {
    non_finite_ += static_cast<float>(value);
    return;
  }
  constexpr std::int64_t implicit_one = std::int64_t{1} << (mantissa_bits - 1);
  const auto bits = std::bit_cast<std::int64_t>(std::abs(value));
  const auto biased = static_cast<int>(bits / implicit_one);
  const std::int64_t mantissa = bits % implicit_one + (biased > 0 ? implicit_one : 0);
  add_scaled(value < 0 ? -mantissa : mantissa, least_exponent + std::max(biased - 1, 0));
}

void ExactSum::add(const ExactSum& other) {
  non_finite_ += other.non_finite_;
  add_scaled(other.mantissa_, other.exponent_);
  if (!other.overflow_) return;
  overflow_ = overflow_
                  ? std::make_shared<Overflow>(Overflow{overflow_->units + other.overflow_->units})
                  : other.overflow_;
}

void ExactSum::add_scaled(Int128 mantissa, int exponent) {
  if (mantissa == 0) return;
  if (mantissa_ == 0) exponent_ = exponent;
  if (exponent < exponent_ && shift_left(mantissa_, exponent_ - exponent)) exponent_ = exponent;

  Int128 term = mantissa;
  Int128 sum = 0;
  if (exponent >= exponent_ && shift_left(term, exponent - exponent_) &&
      !__builtin_add_overflow(mantissa_, term, &sum)) {
    mantissa_ = sum;
    return;
  }
  // The new term stays near, since those that follow are likelier to resemble it.
  BigInt units =
      in_least_units(std::exchange(mantissa_, mantissa), std::exchange(exponent_, exponent));
  if (overflow_) units += overflow_->units;
  overflow_ = std::make_shared<Overflow>(Overflow{std::move(units)});
}

double ExactSum::value() const {
  if (non_finite_ != 0) return non_finite_;
  // The conversion rounds once, and scaling a result that is not subnormal is exact.
  if (!overflow_ && exponent_ >= least_exponent + mantissa_bits) {
    return std::ldexp(static_cast<double>(mantissa_), exponent_);
  }
  BigInt units = in_least_units(mantissa_, exponent_);
  if (overflow_) units += overflow_->units;
  return nearest_double(units);
}

void ExactSum::put(Buffer& out) const {
  Encoding<WideSum>::put(out, {mantissa_});
  Encoding<WideSum>::put(out, {exponent_});
  Encoding<float>::put(out, non_finite_);
  const int sign = overflow_ ? overflow_->units.sign() : 0;
  Encoding<WideSum>::put(out, {sign});
  if (sign == 0) return;
  std::vector<unsigned char> magnitude;
  export_bits(overflow_->units, std::back_inserter(magnitude), 8);
  put_string(out, {reinterpret_cast<const char*>(magnitude.data()), magnitude.size()});
}

ExactSum ExactSum::take(Decoder& in) {
  ExactSum sum;
  sum.mantissa_ = Encoding<WideSum>::take(in).total;
  sum.exponent_ = static_cast<int>(Encoding<WideSum>::take(in).total);
  sum.non_finite_ = Encoding<float>::take(in);
  if (const auto sign = static_cast<int>(Encoding<WideSum>::take(in).total); sign != 0) {
    const std::string bytes = in.take_string();
    const std::vector<unsigned char> magnitude(bytes.begin(), bytes.end());
    BigInt units;
    import_bits(units, magnitude.begin(), magnitude.end(), 8);
    sum.overflow_ = std::make_shared<Overflow>(Overflow{units * sign});
  }
  return sum;
}

}  // namespace sheaf
