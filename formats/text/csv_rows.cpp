#include "text/csv_rows.hpp"

#include "sheaf/error.hpp"

namespace sheaf {
namespace {

[[noreturn]] void refuse_quote() {
  throw Malformed("a quote is out of place; inside a quoted cell, write it twice");
}

}  // namespace

/// The place of the first such mark at or after `from`, or the size of the line.
inline std::size_t CsvRows::next_mark(std::string_view line, char wanted, std::size_t from) {
  for (; *mark_ < line.size() && (*mark_ < from || line[*mark_] != wanted); ++mark_)
    has_stray_quote_ |= *mark_ >= from && line[*mark_] == '"' && !padded_;
  return *mark_ < line.size() ? *mark_++ : line.size();
}

inline std::size_t CsvRows::skip_padding(std::string_view line, std::size_t from) const {
  if (!padded_) return from;
  return std::min(line.find_first_not_of(separator_ == '\t' ? " " : " \t", from), line.size());
}

/// Adds the open cell if it ends in this line, and then returns the place after its last quote.
std::size_t CsvRows::close_quotes(std::string_view line, std::size_t from) {
  std::size_t quote = next_mark(line, '"', from);
  for (; line.substr(quote, 2) == "\"\""; quote = next_mark(line, '"', from)) {
    open_cell_.append(line.substr(from, quote + 1 - from));
    from = quote + 2;
  }

  const std::string_view rest = line.substr(from, quote - from);
  in_quotes_ = quote == line.size();
  const bool is_in_pieces = in_quotes_ || !open_cell_.empty();
  if (is_in_pieces) open_cell_.append(rest);
  if (in_quotes_) return quote;
  cells_.push_back(is_in_pieces ? copies_.copy(open_cell_.view()) : rest);
  open_cell_.clear();
  return quote + 1;
}

void CsvRows::hold_over(std::string_view line_end) {
  for (; held_cells_ < cells_.size(); ++held_cells_)
    cells_[held_cells_] = copies_.copy(cells_[held_cells_]);
  open_cell_.append(line_end);
  // A quote that is never closed would otherwise take the rest of the file into memory.
  if (open_cell_.size() + copies_.size() + cells_.size() <= 64 * mib) return;
  in_quotes_ = false;
  open_cell_ = {};
  throw Malformed("a quote is not closed within the limit of 64 MiB");
}

bool CsvRows::add_line(std::string_view line, std::string_view line_end) {
  if (!in_quotes_) {
    cells_.clear();
    if (copies_.size() > 0) copies_.clear();
    held_cells_ = 0;
    has_quoted_cell_ = has_stray_quote_ = false;
  }
  if (marks_.size() < line.size() + 2) marks_.resize(line.size() + 2);
  marks_[scanner().find_all(line, separator_, '"', marks_.data())] = UINT32_MAX;
  mark_ = marks_.data();

  for (std::size_t start = 0, end = 0; start <= line.size(); start = end + 1) {
    const std::size_t first = skip_padding(line, start);
    if (!in_quotes_ && (first == line.size() || line[first] != '"')) {
      end = next_mark(line, separator_, start);
      const std::string_view cell(line.data() + start, end - start);
      cells_.emplace_back(cell.data(), cell.size());
      if (padded_) cells_.back() = without_spaces(cell);
      continue;
    }

    has_quoted_cell_ = true;
    end = skip_padding(line, close_quotes(line, in_quotes_ ? start : first + 1));
    if (in_quotes_) {
      hold_over(line_end);
    } else if (end < line.size() && line[end] != separator_) {
      refuse_quote();
    }
  }
  if (!in_quotes_ && has_quoted_cell_ && has_stray_quote_) refuse_quote();
  return !in_quotes_;
}

}  // namespace sheaf
