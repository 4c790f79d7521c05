#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf {

/// A pattern for paths, with `*`, `?`, `[a-z]`, `{a,b}`, and `**` for any number of directories.
class Glob {
 public:
  /// Throws UsageError.
  explicit Glob(const std::string& pattern);

  /// Whether it matches a whole path or its end. `depth` parts of the path lie below the input. To
  /// match an end, `**` stands only for those, and a pattern that starts with a slash must match
  /// all of those.
  bool matches(std::span<const std::string> path, std::size_t depth) const;

  bool is_anchored() const { return is_anchored_; }
  /// As in "logs/".
  bool is_for_directories() const { return is_for_directories_; }
  /// As in "*.log" and "2024/*".
  bool ends_in_any_name() const { return ends_in_any_name_; }

 private:
  std::vector<std::vector<std::string>> choices_;  // The parts of each way to resolve the braces.
  bool is_anchored_;
  bool is_for_directories_;
  bool ends_in_any_name_;
};

/// What stands between the slashes, without any ".". An absolute path starts with "".
std::vector<std::string> parts_of(std::string_view path);

}  // namespace sheaf
