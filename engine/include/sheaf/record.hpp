#pragma once

// What a mapper's first parameter can be: a std::string_view for one line, or one of these.
// Views last until `map` returns.

#include <cstddef>
#include <span>
#include <string_view>
#include <utility>

#include "sheaf/encoding.hpp"
#include "sheaf/reader.hpp"

namespace sheaf {

/// A record from any reader, with the fields that Setup::read_records asked for.
struct Record {
  std::string_view bytes;
  std::span<const Field> fields;
};

/// Many whole lines at once, for a mapper that searches a buffer faster than it could each line.
class Lines {
 public:
  struct Line {
    std::string_view text;  // Without its line end.
    std::size_t next;       // Where the following line starts; past the text if there is none.
  };

  /// LF, CR and CRLF part the lines, unless the text is a single one.
  explicit Lines(std::string_view text, bool single = false) : text_(text), single_(single) {}

  bool is_single() const { return single_; }

  /// The lines with the line ends between them. The last has none.
  std::string_view text() const { return text_; }
  /// The line that holds `position`, or that ends there. `from` is the start of that line or of
  /// an earlier one.
  Line line_at(std::size_t position, std::size_t from) const;

 private:
  std::string_view text_;
  bool single_;
};

/// Drops UTF-8's byte-order mark from the front.
std::string_view without_mark(std::string_view text);
/// The lines of a small text file, as views into it.
std::vector<std::string_view> lines_of(std::string_view text);

/// Turns the items of a batch into a mapper's parameter. One is made for each mapper.
template <class T>
struct InputAs {
  static_assert(
      sizeof(T) == 0,
      "map takes a std::string_view, a sheaf::Record, sheaf::Lines, a std::pair, or a struct that "
      "sheaf/java.hpp can read");
};

}  // namespace sheaf
