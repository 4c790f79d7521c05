#pragma once

#include <string>
#include <string_view>

#include "sheaf/options.hpp"

namespace sheaf {

/// Decides by name what belongs to the input.
class NameFilter {
 public:
  explicit NameFilter(const Options& options) : options_(options) {}

  bool hides(std::string_view name) const;
  bool has_patterns() const { return !options_.include.empty() || !options_.exclude.empty(); }
  /// A pattern matches whole parts at the end of the path: "*.log", or "2024-*/*.log".
  bool keeps_directory(const std::string& path) const;
  bool keeps_file(const std::string& path) const;

 private:
  const Options& options_;
};

}  // namespace sheaf
