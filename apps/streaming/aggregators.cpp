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
    case Function::unique: counts_.emplace(value, 1); break;
    case Function::histogram: {  // A value may end in a TAB and its own count.
      const std::size_t tab = value.rfind('\t');
      counts_[std::string(value.substr(0, tab))] +=
          tab == std::string_view::npos ? 1 : number_of(value.substr(tab + 1), Kind::int64).integer;
    }
  }
}

std::string Aggregator::report() const {
  switch (function_) {
    case Function::long_sum: return fmt::to_string(Sum::Of<std::int64_t>::finish(sum_));
    case Function::double_sum: return java_text(real_sum_.value());
    case Function::unique: return fmt::to_string(counts_.size());
    case Function::histogram: return report_histogram();
    default: return best_number_ ? fmt::to_string(*best_number_) : best_text_.value_or("");
  }
}

std::string Aggregator::report_histogram() const {
  std::vector<std::int64_t> counts;
  counts.reserve(counts_.size());
  double total = 0;
  for (const auto& [value, count] : counts_)
    total += static_cast<double>(counts.emplace_back(count));
  std::ranges::sort(counts);
  const double mean = total / static_cast<double>(counts.size());
  double squares = 0;
  for (const std::int64_t count : counts) squares += std::pow(static_cast<double>(count) - mean, 2);
  return fmt::format("{}\t{}\t{}\t{}\t{}\t{}", counts.size(), counts.front(),
                     counts[counts.size() / 2], counts.back(), java_text(mean),
                     java_text(std::sqrt(squares / static_cast<double>(counts.size()))));
}

}  // namespace sheaf::streaming
