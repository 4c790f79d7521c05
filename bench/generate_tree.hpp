#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "generate_sources.hpp"

namespace sheaf::bench {

struct Layout {
  std::uint64_t directories;
  std::uint64_t files_per_directory;
  // The share of the bytes that goes to the first directory before the rest is spread over all.
  std::uint64_t skew_percent;
};

struct Totals {
  std::uint64_t bytes = 0;
  std::uint64_t records = 0;
  std::uint64_t files = 0;
};

// Fills a new tree with whole records until they count for `bytes`. Read in path order, trees of
// different layouts hold the same records.
Totals write_tree(const std::filesystem::path& root, const Source& source, std::uint64_t bytes,
                  Layout layout, std::string_view suffix);

}  // namespace sheaf::bench
