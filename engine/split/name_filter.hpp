#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sheaf/options.hpp"
#include "split/glob.hpp"

namespace sheaf {

/// Decides by name what belongs to the input. A `depth` counts the parts of a path that lie below
/// the input through which it was reached.
class NameFilter {
 public:
  explicit NameFilter(const Options& options);

  bool hides(std::string_view name) const;
  bool has_patterns() const { return !include_.empty() || !exclude_.empty(); }

  /// Whether a directory of this name is left out wherever it lies.
  bool excludes_name(const std::string& name) const;
  bool keeps_directory(const std::string& path, std::size_t depth) const;
  bool keeps_file(const std::string& path, std::size_t depth) const;

 private:
  bool reads_hidden_;
  std::vector<Glob> include_;
  std::vector<Glob> exclude_;
};

}  // namespace sheaf
