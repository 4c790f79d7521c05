#include "text/line_splitter.hpp"

#include <algorithm>

#include "detect/signatures.hpp"
#include "sheaf/record.hpp"
#include "text/transcode.hpp"

namespace sheaf {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t head_size = 512;

/// The encoding that a byte-order mark names, other than UTF-8.
std::string marked_encoding(std::string_view head) {
  if (head.starts_with("\xff\xfe\0\0"sv) || head.starts_with("\0\0\xfe\xff"sv)) return "UTF-32";
  return head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff") ? "UTF-16" : "";
}

bool has_alternate_zeros(std::string_view head) {
  head = head.substr(0, 8);
  for (std::size_t i = 1; i < head.size(); ++i) {
    if ((head[i] == '\0') == (head[i - 1] == '\0')) return false;
  }
  return head.size() == 8;
}

bool overlaps_itself(std::string_view delimiter) {
  for (std::size_t shift = 1; shift < delimiter.size(); ++shift) {
    if (delimiter.starts_with(delimiter.substr(shift))) return true;
  }
  return false;
}

}  // namespace

TextOptions::TextOptions(const Options& options)
    : encoding(options.settings.text(encoding_setting)),
      delimiter(options.settings.text(delimiter_setting)),
      is_assumed(options.reader.empty() && delimiter.empty()) {
  if (!encoding.empty()) transcoding(encoding, nullptr);
}

std::string TextOptions::why_not_cut(std::string_view head) const {
  if (!encoding.empty() || !marked_encoding(head).empty()) return "its text is converted to UTF-8";
  return overlaps_itself(delimiter) ? "its delimiter can overlap itself" : "";
}

void LineSplitter::start_file(Buffer& storage) {
  const std::string_view head = input_.peek(storage, head_size).substr(0, head_size);
  refuse_binary(input_, head);
  if (options_.delimiter == "\n" && options_.encoding.empty()) return;  // Bytes as they are.

  std::string encoding = marked_encoding(head);
  if (encoding.empty() && without_mark(head) == head) encoding = options_.encoding;
  if (!encoding.empty()) {
    input_.apply([&](std::unique_ptr<ByteSource> source) {
      return transcoding(encoding, std::move(source));
    });
    input_.peek(storage, head_size);
  } else if (options_.delimiter.empty() && has_alternate_zeros(head)) {
    input_.fail(
        0, "this looks like UTF-16 with no byte-order mark; give --encoding UTF-16LE or UTF-16BE");
  }
  if (const std::size_t zero = input_.window().substr(0, 4 * kib).find('\0');
      options_.is_assumed && zero != std::string_view::npos) {
    input_.fail(zero,
                "this file holds a zero byte, so it does not look like text. Java records need "
                "--schema FILE; --reader lines reads it as lines all the same");
  }
  input_.consume(input_.window().size() - without_mark(input_.window()).size());
  first_line_ = input_.offset();
}

void LineSplitter::skip_first_line(Buffer& storage) {
  // A delimiter that straddles the cut ends a line of the range before.
  const std::size_t reach = std::max<std::size_t>(options_.delimiter.size(), 1) - 1;
  input_.seek(input_.range().begin - std::min<std::uint64_t>(reach, input_.range().begin));
  while (in_range()) {
    input_.fill(storage, input_.window().size() + 1);
    const std::string_view text = settled_text();
    const std::size_t end =
        options_.delimiter.empty() ? scanner().find_either(text, '\n', '\r') : find_delimiter();
    if (end != std::string_view::npos) {
      input_.consume(options_.delimiter.empty() ? Lines(text).line_at(end, end).next
                                                : end + reach + 1);
      return;
    }
    input_.consume(input_.exhausted() ? text.size() : text.size() - std::min(reach, text.size()));
    if (input_.exhausted()) return;
  }
}

void LineSplitter::fill(Buffer& storage) {
  if (std::exchange(started_, true)) {
    input_.fill(storage, std::exchange(wanted_, 1));
  } else if (input_.range().begin == 0) {
    start_file(storage);
  } else {
    skip_first_line(storage);
  }
}

std::string_view LineSplitter::peek(Buffer& storage, std::size_t size) {
  if (!started_) fill(storage);
  return input_.peek(storage, size);
}

std::string_view LineSplitter::settled_text() const {
  std::string_view text = input_.window();
  if (options_.delimiter.empty() && text.ends_with('\r') && !input_.exhausted())
    text.remove_suffix(1);
  return text;
}

bool LineSplitter::has_unended_line() const {
  return input_.exhausted() && !input_.window().empty() && in_range() && !input_.has_grown();
}

bool LineSplitter::finish_window() {
  wanted_ = input_.window().size() + 1;
  return !input_.exhausted() && in_range();
}

bool LineSplitter::split_block(Batch& batch) {
  fill(batch.storage);
  std::string_view text = in_range() ? settled_text() : "";
  if (const std::uint64_t last = range_end() - input_.offset(); last < text.size()) {
    text = text.substr(0, Lines(text).line_at(last, 0).next);
  }
  text = text.substr(0, text.find_last_of("\n\r") + 1);

  const Scanner::Counts ends = scanner().count(text, '\n', '\r');
  std::size_t count = ends.first + ends.second;
  if (ends.first > 0 && ends.second > 0) {
    for (std::size_t at = 1; at < text.size(); ++at)
      count -= text[at - 1] == '\r' && text[at] == '\n' ? 1U : 0U;
  }
  if (!text.empty())
    batch.add(text.substr(0, text.size() - (text.ends_with("\r\n") ? 2 : 1)), input_.offset());
  input_.consume(text.size());
  if (has_unended_line()) {
    batch.add(input_.window(), input_.offset());
    ++count;
  }
  batch.line_count = count;
  return finish_window();
}

}  // namespace sheaf
