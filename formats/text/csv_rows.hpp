#pragma once

#include <csv.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sheaf/bytes.hpp"
#include "sheaf/scan.hpp"

namespace sheaf {

/// Makes rows of cells from lines, by RFC 4180. libcsv parses each row whose cells are not
/// plain stretches of one line.
class CsvRows {
 public:
  /// `padded` is for files that put spaces around their separators.
  CsvRows(char separator, bool padded);
  CsvRows(const CsvRows&) = delete;
  CsvRows& operator=(const CsvRows&) = delete;
  ~CsvRows() { csv_free(&parser_); }

  /// Takes a line and what ended it, and says whether it completes a row.
  /// Throws Malformed, and then starts afresh.
  bool add_line(std::string_view line, std::string_view line_end);
  /// Whether a quoted cell is still open.
  bool is_inside_row() const { return inside_row_; }
  /// Of the completed row. They last until the next call.
  std::span<const std::string_view> cells() const { return cells_; }
  /// Whether they point into the line.
  bool cells_are_in_line() const { return in_line_; }

 private:
  void reset();
  bool split_plain(std::string_view line);
  void parse(std::string_view text);

  char separator_;
  bool padded_;
  csv_parser parser_{};
  bool inside_row_ = false;
  bool in_line_ = true;
  std::size_t row_bytes_ = 0;
  std::vector<std::string_view> cells_;
  std::vector<std::uint32_t> marks_;
  Arena unquoted_;
};

inline std::string_view without_spaces(std::string_view cell) {
  static constexpr ByteSet space(" ");
  return space.trim(cell);
}

}  // namespace sheaf
