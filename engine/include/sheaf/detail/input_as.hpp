#pragma once

// How the items of a batch become each of the parameters that `map` can take.

#include "sheaf/record.hpp"

namespace sheaf {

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
