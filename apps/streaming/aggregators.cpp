#include "streaming/aggregators.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "sheaf/fields.hpp"
#include "sheaf/fold.hpp"
#include "sheaf/formats.hpp"

namespace sheaf::streaming {
namespace {

Field number_of(std::string_view text, Kind kind) {
  std::string unused;
  const Field number = convert(Field::of_bytes(text), kind, unused);
  if (number.is_null()) throw Error("a value for `aggregate` is empty");
  return number;
}

std::string java_text(double value) {
  Buffer text;
  Buffer scratch;
  append_text({Kind::float64}, encode<double>(value, scratch), text);
  return std::string(text.view());
}

}  // namespace

Aggregator::Aggregator(std::string_view key) {
  static const std::vector<std::string> names{"LongValueSum",   "LongValueMax",   "LongValueMin",
                                              "DoubleValueSum", "StringValueMax", "StringValueMin",
                                              "UniqValueCount", "ValueHistogram"};
  const std::size_t colon = key.find(':');
  const std::optional<std::size_t> index = find_name(names, key.substr(0, colon));
  if (!index || colon == std::string_view::npos) {
    throw Error("`aggregate` needs keys of the form TYPE:id" +
                suggest(key.substr(0, colon), names));
  }
  function_ = static_cast<Function>(*index);
  id_ = key.substr(colon + 1);
}

std::string_view Aggregator::counted_part(std::string_view key, std::string_view value) {
  // Only UniqValueCount starts with U, and only ValueHistogram with V.
  if (key.starts_with('U') || key.starts_with('u')) return value;
  return key.starts_with('V') || key.starts_with('v') ? value.substr(0, value.rfind('\t')) : "";
}

void Aggregator::count(std::string_view value, std::int64_t times) {
  if (value != value_) {
    end_value();
    value_ = value;
  }
  count_ += times;
}

void Aggregator::end_value() {
  if (!value_) return;
  ++distinct_;
  ++histogram_[std::exchange(count_, 0)];
}

void Aggregator::add(std::string_view value) {
  switch (function_) {
    case Function::long_sum: sum_.total += number_of(value, Kind::int64).integer; break;
    case Function::double_sum: real_sum_.add(number_of(value, Kind::float64).real); break;
    case Function::long_max:
    case Function::long_min: {
      const std::int64_t number = number_of(value, Kind::int64).integer;
      if (!best_number_ || (number > *best_number_) == (function_ == Function::long_max))
        best_number_ = number;
      break;
    }
    case Function::string_max:
    case Function::string_min:
      if (!best_text_ || (value > *best_text_) == (function_ == Function::string_max))
        best_text_ = value;
      break;
    case Function::unique: count(value, 1); break;
    case Function::histogram: {  // A value may end in a TAB and its own count.
      const std::size_t tab = value.rfind('\t');
      count(value.substr(0, tab), tab == std::string_view::npos
                                      ? 1
                                      : number_of(value.substr(tab + 1), Kind::int64).integer);
    }
  }
}

std::string Aggregator::report() {
  end_value();
  switch (function_) {
    case Function::long_sum: return fmt::to_string(Sum::Of<std::int64_t>::finish(sum_));
    case Function::double_sum: return java_text(real_sum_.value());
    case Function::unique: return fmt::to_string(distinct_);
    case Function::histogram: return report_histogram();
    default: return best_number_ ? fmt::to_string(*best_number_) : best_text_.value_or("");
  }
}

std::string Aggregator::report_histogram() const {
  double total = 0;
  for (const auto& [count, values] : histogram_)
    total += static_cast<double>(count) * static_cast<double>(values);
  const double mean = total / static_cast<double>(distinct_);

  double squares = 0;  // Added one by one, so that it is rounded as Hadoop's is.
  std::int64_t median = 0;
  for (std::size_t rank = 0; const auto& [count, values] : histogram_) {
    for (const std::size_t end = rank + values; rank < end; ++rank) {
      squares += std::pow(static_cast<double>(count) - mean, 2);
      if (rank == distinct_ / 2) median = count;
    }
  }
  return fmt::format("{}\t{}\t{}\t{}\t{}\t{}", distinct_, histogram_.begin()->first, median,
                     histogram_.rbegin()->first, java_text(mean),
                     java_text(std::sqrt(squares / static_cast<double>(distinct_))));
}

}  // namespace sheaf::streaming
