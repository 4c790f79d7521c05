#include "text/csv_rows.hpp"

#include <algorithm>

#include "sheaf/error.hpp"
#include "sheaf/scan.hpp"

namespace sheaf {
namespace {

/// A quote that is never closed would otherwise take the rest of the file into memory.
constexpr std::size_t max_quoted_row = 64 * mib;

}  // namespace

std::string_view without_spaces(std::string_view cell) {
  cell.remove_prefix(std::min(cell.find_first_not_of(' '), cell.size()));
  return cell.substr(0, cell.find_last_not_of(' ') + 1);
}

CsvRows::CsvRows(char separator, bool padded) : separator_(separator), padded_(padded) { reset(); }

void CsvRows::reset() {
  csv_free(&parser_);
  csv_init(&parser_, CSV_STRICT);
  csv_set_delim(&parser_, static_cast<unsigned char>(separator_));
  csv_set_blk_size(&parser_, 64 * kib);
  if (!padded_) csv_set_space_func(&parser_, [](unsigned char /*letter*/) { return 0; });
  inside_row_ = false;
}

/// False if a cell starts with a quote. One further in, as in 5" disk, is just a character.
bool CsvRows::split_plain(std::string_view line) {
  if (marks_.size() < line.size() + 2) marks_.resize(line.size() + 2);
  const std::size_t count = scanner().find_all(line, separator_, '"', marks_.data());
  std::size_t start = 0;
  for (const std::size_t mark : std::span(marks_).first(count)) {
    const std::string_view before(line.data() + start, mark - start);
    if (line[mark] == separator_) {
      cells_.push_back(before);
      start = mark + 1;
    } else if ((padded_ ? without_spaces(before) : before).empty()) {
      return false;
    }
  }
  cells_.push_back(line.substr(start));
  if (padded_) std::ranges::transform(cells_, cells_.begin(), without_spaces);
  return true;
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
