#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "sheaf/exact_sum.hpp"

namespace sheaf::streaming {

/// Hadoop's `aggregate` reducer for one key of the form TYPE:id. It throws Error.
class Aggregator {
 public:
  explicit Aggregator(std::string_view key);

  std::string_view id() const { return id_; }
  void add(std::string_view value);
  std::string report() const;

 private:
  enum class Function : std::uint8_t {
    long_sum,
    long_max,
    long_min,
    double_sum,
    string_max,
    string_min,
    unique,
    histogram
  };

  std::string report_histogram() const;

  Function function_;
  std::string_view id_;
  WideSum sum_;
  ExactSum real_sum_;
  std::optional<std::int64_t> best_number_;
  std::optional<std::string> best_text_;
  std::map<std::string, std::int64_t, std::less<>> counts_;
};

}  // namespace sheaf::streaming
