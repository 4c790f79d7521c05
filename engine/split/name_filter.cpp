#include "split/name_filter.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "io/paths.hpp"

namespace sheaf {
namespace {

bool matches_any(const std::vector<std::string>& patterns, const std::string& path) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    const std::string tidy = tidy_path(pattern);
    std::size_t start = 0;
    do {
      if (::fnmatch(tidy.c_str(), path.c_str() + start, FNM_PATHNAME) == 0) return true;
      start = path.find('/', start) + 1;
    } while (start != 0);
    return false;
  });
}

}  // namespace

bool NameFilter::hides(std::string_view name) const {
  if (name == "." || name == ".." || !(name.starts_with('_') || name.starts_with('.')))
    return false;
  return !options_.hidden || name.find(staging_mark) != std::string_view::npos;
}

bool NameFilter::keeps_directory(const std::string& path) const {
  return !matches_any(options_.exclude, path);
}

bool NameFilter::keeps_file(const std::string& path) const {
  return keeps_directory(path) && (options_.include.empty() || matches_any(options_.include, path));
}

}  // namespace sheaf
