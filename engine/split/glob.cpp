#include "split/glob.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <optional>
#include <ranges>

#include "io/paths.hpp"
#include "sheaf/error.hpp"

namespace sheaf {
namespace {

/// Braces with no comma between them are plain characters, as in a shell.
void expand_braces(const std::string& pattern, std::vector<std::string>& expanded) {
  constexpr std::size_t most_choices = 10'000;
  std::vector<std::vector<std::size_t>> open;  // The places of each open brace and its commas.
  for (std::size_t at = 0; at < pattern.size(); at += pattern[at] == '\\' ? 2U : 1U) {
    if (pattern[at] == '{') open.push_back({at});
    if (open.empty() || (pattern[at] != ',' && pattern[at] != '}')) continue;
    std::vector<std::size_t>& marks = open.back();
    marks.push_back(at);
    if (pattern[at] == ',') continue;
    if (marks.size() == 2) {
      open.pop_back();
      continue;
    }
    for (std::size_t i = 1; i < marks.size(); ++i) {
      expand_braces(pattern.substr(0, marks.front()) +
                        pattern.substr(marks[i - 1] + 1, marks[i] - marks[i - 1] - 1) +
                        pattern.substr(at + 1),
                    expanded);
    }
    return;
  }
  if (expanded.size() == most_choices)
    throw UsageError("the braces of a glob make more than 10,000 choices");
  expanded.push_back(pattern);
}

/// Whether the pattern matches all of the path, where `**` can only stand for its `depth` last
/// parts. Only the last `**` is ever tried again.
bool matches_whole(std::span<const std::string> pattern, std::span<const std::string> path,
                   std::size_t depth) {
  std::optional<std::pair<std::size_t, std::size_t>> retry;
  std::size_t next = 0;
  for (std::size_t at = 0; at < path.size();) {
    if (next < pattern.size() && pattern[next] == "**") {
      retry = {++next, at};
    } else if (next < pattern.size() &&
               ::fnmatch(pattern[next].c_str(), path[at].c_str(), 0) == 0) {
      ++next;
      ++at;
    } else if (retry && retry->second + depth >= path.size()) {
      next = retry->first;
      at = ++retry->second;
    } else {
      return false;
    }
  }
  return next == pattern.size();
}

}  // namespace

std::vector<std::string> parts_of(std::string_view path) {
  std::vector<std::string> parts;
  if (path.starts_with('/')) parts.emplace_back();
  for (const auto range : std::views::split(path, '/')) {
    const std::string_view part(range.begin(), range.end());
    if (!part.empty() && part != ".") parts.emplace_back(part);
  }
  return parts;
}

Glob::Glob(const std::string& pattern)
    : is_anchored_(pattern.starts_with('/')),
      is_for_directories_(pattern.ends_with('/')),
      ends_in_any_name_(base_name(pattern).starts_with('*')) {
  std::vector<std::string> expanded;
  expand_braces(pattern, expanded);
  for (const std::string& choice : expanded) {
    if (choices_.emplace_back(parts_of(choice)).empty())
      throw UsageError(excerpt(pattern) + " is not a glob");
  }
}

bool Glob::matches(std::span<const std::string> path, std::size_t depth) const {
  return std::ranges::any_of(choices_, [&](std::span<const std::string> pattern) {
    if (pattern.front() != "**" && matches_whole(pattern, path, path.size())) return true;
    if (is_anchored_)
      return matches_whole(pattern.subspan(1), path.last(std::min(depth, path.size())), depth);
    for (std::size_t start = 0; start < path.size(); ++start) {
      if (matches_whole(pattern, path.subspan(start), depth)) return true;
    }
    return false;
  });
}

}  // namespace sheaf
