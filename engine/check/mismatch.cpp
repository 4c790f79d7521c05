#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>

#include "sheaf/check.hpp"

namespace sheaf {
namespace {

constexpr std::size_t most_listed = 25;

/// Marks a longest rising subsequence. What is left is the least that must move.
std::vector<bool> longest_rise(const std::vector<std::size_t>& values) {
  std::vector<std::size_t> ends;  // Of the best rise of each length so far.
  std::vector<std::size_t> previous(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto place =
        std::ranges::lower_bound(ends, values[i], {}, [&](std::size_t end) { return values[end]; });
    previous[i] = place == ends.begin() ? i : *std::prev(place);
    if (place == ends.end()) {
      ends.push_back(i);
    } else {
      *place = i;
    }
  }
  std::vector<bool> rises(values.size());
  for (std::size_t i = ends.empty() ? 0 : ends.back(); !ends.empty() && !rises[i]; i = previous[i])
    rises[i] = true;
  return rises;
}

void add_list(std::string& text, std::string_view heading, const std::vector<std::string>& items) {
  if (items.empty()) return;
  text += fmt::format("{} ({}):\n", heading, items.size());
  for (std::size_t i = 0; i < std::min(items.size(), most_listed); ++i)
    text += fmt::format("  {}\n", items[i]);
  if (items.size() > most_listed) text += "  ...\n";
}

}  // namespace

std::string describe_mismatch(const std::vector<std::string>& expected,
                              const std::vector<std::string>& actual, bool in_order) {
  if (expected == actual) return "";
  std::map<std::string_view, std::deque<std::size_t>> unmatched;
  for (std::size_t i = 0; i < expected.size(); ++i) unmatched[expected[i]].push_back(i);

  std::vector<std::string> unexpected;
  std::vector<std::size_t> found_at;
  std::vector<std::size_t> expected_at;
  std::vector<bool> is_matched(expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) {
    std::deque<std::size_t>& places = unmatched[actual[i]];
    if (places.empty()) {
      unexpected.push_back(fmt::format("{}  (at {})", actual[i], i + 1));
      continue;
    }
    found_at.push_back(i);
    expected_at.push_back(places.front());
    is_matched[places.front()] = true;
    places.pop_front();
  }
  std::vector<std::string> missing;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (!is_matched[i]) missing.push_back(fmt::format("{}  (expected at {})", expected[i], i + 1));
  }
  std::vector<std::string> moved;
  const std::vector<bool> stays = longest_rise(expected_at);
  for (std::size_t i = 0; in_order && i < stays.size(); ++i) {
    if (!stays[i])
      moved.push_back(fmt::format("{}  (at {}, expected at {})", actual[found_at[i]],
                                  found_at[i] + 1, expected_at[i] + 1));
  }

  std::string text;
  add_list(text, "missing", missing);
  add_list(text, "unexpected", unexpected);
  add_list(text, "out of order", moved);
  return text;
}

}  // namespace sheaf
