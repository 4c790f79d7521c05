#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "sheaf/bytes.hpp"
#include "sheaf/scan.hpp"

namespace sheaf {

/// Makes rows of cells from lines, by RFC 4180. A quote further into a cell, as in 5" disk, is just
/// a character, unless the row has quoted cells too.
class CsvRows {
 public:
  /// `padded` is for files that put spaces around their separators.
  CsvRows(char separator, bool padded) : separator_(separator), padded_(padded) {}

  /// Takes a line and what ended it, and says whether it completes a row.
  /// Throws Malformed, and then starts afresh.
  bool add_line(std::string_view line, std::string_view line_end);

  /// Whether a quoted cell is still open.
  bool is_inside_row() const { return in_quotes_; }
  /// Of the completed row. They last as long as its last line, and until the next call.
  std::span<const std::string_view> cells() const { return cells_; }

 private:
  std::size_t next_mark(std::string_view line, char wanted, std::size_t from);
  std::size_t skip_padding(std::string_view line, std::size_t from) const;
  std::size_t close_quotes(std::string_view line, std::size_t from);
  void hold_over(std::string_view line_end);

  char separator_;
  bool padded_;
  bool in_quotes_ = false;
  bool has_quoted_cell_ = false;
  bool has_stray_quote_ = false;
  std::vector<std::uint32_t> marks_;  // The places of a line's separators and quotes, and its end.
  const std::uint32_t* mark_ = nullptr;
  std::vector<std::string_view> cells_;
  std::size_t held_cells_ = 0;  // So many lie in copies_, because their lines are gone.
  Buffer open_cell_;            // What it has so far, unless that is one stretch of this line.
  Arena copies_;
};

inline std::string_view without_spaces(std::string_view cell) {
  static constexpr ByteSet space(" ");
  return space.trim(cell);
}

}  // namespace sheaf
