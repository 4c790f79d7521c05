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

template <>
struct InputAs<std::string_view> {
  static ReadRequest request() { return {}; }
  static std::string_view get(const Batch& /*batch*/, const Batch::Item& item) {
    return item.bytes;
  }
};

template <>
struct InputAs<Lines> {
  static ReadRequest request() { return {.joins_lines = true}; }
  static Lines get(const Batch& batch, const Batch::Item& item) {
    return Lines(item.bytes, !batch.line_count);
  }
};

template <>
struct InputAs<Record> {
  static ReadRequest request() { return {{Kind::record}}; }
  Record get(const Batch& batch, const Batch::Item& item) {
    const auto index = static_cast<std::size_t>(&item - batch.records.data());
    const std::size_t width = batch.columns.size();
    if (index == 0) batch.copy_rows(rows_);
    return {item.bytes, {rows_.data() + index * width, width}};
  }

 private:
  std::vector<Field> rows_;
};

/// A mapper may also take a whole batch, and work on its columns.
template <>
struct InputAs<Batch> {
  static ReadRequest request() { return {{Kind::record}}; }
};

namespace detail {

/// A pair between two jobs: two sizes, the key and the value.
class StoredPair {
 public:
  static constexpr std::size_t header_size = 8;

  static void append(std::string_view key, std::string_view value, Buffer& out) {
    out.append_big_endian(static_cast<std::uint32_t>(key.size()));
    out.append_big_endian(static_cast<std::uint32_t>(value.size()));
    out.append(key);
    out.append(value);
  }

  explicit StoredPair(const char* start) : start_(start) {}
  std::string_view key() const {
    return {start_ + header_size, load_big_endian<std::uint32_t>(start_)};
  }
  std::string_view value() const {
    return {start_ + header_size + key().size(), load_big_endian<std::uint32_t>(start_ + 4)};
  }
  std::size_t size() const { return header_size + key().size() + value().size(); }

 private:
  const char* start_;
};

}  // namespace detail

template <class K, class V>
struct InputAs<std::pair<K, V>> {
  static ReadRequest request() { return {Encoding<std::pair<K, V>>::type()}; }
  static std::pair<K, V> get(const Batch& /*batch*/, const Batch::Item& item) {
    const detail::StoredPair pair(item.bytes.data());
    return {K(decode<K>(pair.key())), V(decode<V>(pair.value()))};
  }
};

}  // namespace sheaf
