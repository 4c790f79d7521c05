#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sheaf/options.hpp"

namespace sheaf {

inline constexpr Setting skip_rows_setting{"skip-rows", Setting::Form::number, "N",
                                           "Lines above the header of each CSV file"};

/// What the top of one CSV file says.
struct CsvHeader {
  char separator = ',';
  bool padded = false;
  std::vector<std::string> names;   // Empty for a file with no rows.
  std::size_t size = 0;             // The bytes before the first row of data.
  std::vector<std::string> titles;  // Lines above the header that were passed over unasked.
};

/// How much of a file find_csv_header() should see.
inline constexpr std::size_t csv_head_size = 256 * 1024;

/// Finds the separator and the header row, which has the `wanted` names if any row has.
/// `is_whole` says that `head` is all of the file. Throws Malformed where it would have to guess.
CsvHeader find_csv_header(std::string_view head, bool is_whole, const Options& options,
                          std::span<const std::string> wanted);

}  // namespace sheaf
