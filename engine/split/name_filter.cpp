#include "split/name_filter.hpp"

#include <algorithm>

#include "io/paths.hpp"

namespace sheaf {

NameFilter::NameFilter(const Options& options)
    : reads_hidden_(options.hidden), exclude_(options.exclude.begin(), options.exclude.end()) {
  for (const std::string& pattern : options.include) {
    if (pattern.starts_with('!')) {
      exclude_.emplace_back(pattern.substr(1));
    } else {
      include_.emplace_back(pattern);
    }
  }
}

bool NameFilter::hides(std::string_view name) const {
  if (name == "." || name == ".." || !(name.starts_with('_') || name.starts_with('.')))
    return false;
  return !reads_hidden_ || name.find(staging_mark) != std::string_view::npos;
}

bool NameFilter::excludes_name(const std::string& name) const {
  return std::ranges::any_of(exclude_, [&](const Glob& glob) {
    return !glob.is_anchored() && glob.matches({&name, 1}, 1);
  });
}

bool NameFilter::keeps_directory(const std::string& path, std::size_t depth) const {
  if (exclude_.empty()) return true;
  const std::vector<std::string> parts = parts_of(path);
  return std::ranges::none_of(exclude_,
                              [&](const Glob& glob) { return glob.matches(parts, depth); });
}

bool NameFilter::keeps_file(const std::string& path, std::size_t depth) const {
  const std::vector<std::string> parts = parts_of(path);
  const auto matches_file = [&](const Glob& glob) {
    return !glob.is_for_directories() && glob.matches(parts, depth);
  };
  const auto includes = [&](const Glob& glob) {
    if (matches_file(glob)) return true;
    // "*.log" is not meant for what lies in a directory named old.log.
    for (std::size_t up = 1; up < depth && !glob.ends_in_any_name(); ++up) {
      if (glob.matches(std::span(parts).first(parts.size() - up), depth - up)) return true;
    }
    return false;
  };
  return std::ranges::none_of(exclude_, matches_file) &&
         (include_.empty() || std::ranges::any_of(include_, includes));
}

}  // namespace sheaf
