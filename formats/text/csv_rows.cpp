#include "text/csv_rows.hpp"

#include <algorithm>

#include "sheaf/error.hpp"
#include "sheaf/scan.hpp"

namespace sheaf {
namespace {

/// A quote that is never closed would otherwise take the rest of the file into memory.
constexpr std::size_t max_quoted_row = 64 * mib;

}  // namespace

CsvRows::CsvRows(char separator, bool padded) : separator_(separator), padded_(padded) { reset(); }

void CsvRows::reset() {
  csv_free(&parser_);
  csv_init(&parser_, CSV_STRICT);
  csv_set_delim(&parser_, static_cast<unsigned char>(separator_));
  csv_set_blk_size(&parser_, 64 * kib);
  if (!padded_) csv_set_space_func(&parser_, [](unsigned char /*letter*/) { return 0; });
  inside_row_ = false;
}

/// False if a quoted cell holds a quote or a line break, or has more around it. A quote further in,
/// as in 5" disk, is just a character, unless the row has quoted cells too.
bool CsvRows::split_plain(std::string_view line) {
  if (marks_.size() < line.size() + 2) marks_.resize(line.size() + 2);
  const std::uint32_t* const end =
      marks_.data() + scanner().find_all(line, separator_, '"', marks_.data());
  std::size_t start = 0;
  bool has_quoted = false;
  bool has_stray = false;
  for (const std::uint32_t* mark = marks_.data(); mark != end; ++mark) {
    if (line[*mark] == separator_) {
      cells_.emplace_back(line.data() + start, *mark - start);
      start = *mark + 1;
    } else if (padded_) {
      if (without_spaces(line.substr(start, *mark - start)).empty()) return false;
    } else if (*mark != start) {
      has_stray = true;
    } else {
      has_quoted = true;
      do ++mark;
      while (mark != end && line[*mark] != '"');
      if (mark == end) return false;
      cells_.emplace_back(line.data() + start + 1, *mark - start - 1);
      if (*mark + 1 == line.size()) return !has_stray;
      if (line[*mark + 1] != separator_) return false;
      start = *++mark + 1;
    }
  }
  cells_.emplace_back(line.data() + start, line.size() - start);
  if (padded_) std::ranges::transform(cells_, cells_.begin(), without_spaces);
  return !(has_quoted && has_stray);
}

void CsvRows::parse(std::string_view text) {
  const auto on_cell = [](void* bytes, std::size_t size, void* self) {
    auto& rows = *static_cast<CsvRows*>(self);
    rows.cells_.push_back(rows.unquoted_.copy({static_cast<const char*>(bytes), size}));
  };
  const auto on_row = [](int /*end*/, void* self) {
    static_cast<CsvRows*>(self)->inside_row_ = false;
  };
  row_bytes_ += text.size();
  const bool too_long = row_bytes_ > max_quoted_row;
  if (too_long ||
      csv_parse(&parser_, text.data(), text.size(), on_cell, on_row, this) != text.size()) {
    reset();
    throw Malformed(too_long ? "a quote is not closed within the limit of 64 MiB"
                             : "a quote is out of place; inside a quoted cell, write it twice");
  }
}

bool CsvRows::add_line(std::string_view line, std::string_view line_end) {
  if (!inside_row_) {
    cells_.clear();
    in_line_ = split_plain(line);
    if (in_line_) return true;
    cells_.clear();
    unquoted_.clear();
    row_bytes_ = 0;
    inside_row_ = true;
  }
  parse(line);
  parse(line_end.empty() ? "\n" : line_end);
  return !inside_row_;
}

}  // namespace sheaf
