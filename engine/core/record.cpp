#include "sheaf/record.hpp"

#include <algorithm>

#include "sheaf/scan.hpp"

namespace sheaf {

Lines::Line Lines::line_at(std::size_t position, std::size_t from) const {
  if (single_) return {text_, text_.size() + 1};
  const auto is_crlf = [&](std::size_t at) { return text_.substr(at, 2) == "\r\n"; };
  if (position > from && is_crlf(position - 1)) --position;
  std::size_t start = position;
  while (start > from && text_[start - 1] != '\n' && text_[start - 1] != '\r') --start;
  const std::string_view rest = text_.substr(position);
  const std::size_t end = position + std::min(scanner().find_either(rest, '\n', '\r'), rest.size());
  return {text_.substr(start, end - start), end + (is_crlf(end) ? 2 : 1)};
}

std::string_view without_mark(std::string_view text) {
  constexpr std::string_view mark = "\xef\xbb\xbf";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

std::vector<std::string_view> lines_of(std::string_view text) {
  const Lines lines(without_mark(text));
  std::vector<std::string_view> all;
  for (std::size_t at = 0; at < lines.text().size();) {
    const Lines::Line line = lines.line_at(at, at);
    all.push_back(line.text);
    at = line.next;
  }
  return all;
}

}  // namespace sheaf
