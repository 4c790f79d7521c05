#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sheaf/options.hpp"
#include "sheaf/type.hpp"

namespace sheaf {

/// Looks keys up in a MapFile, or in the set of them that a job wrote.
///
/// Keys are encoded: a string is its own encoding, and sheaf::encode or parse_key gives any other.
/// A reader belongs to one thread; a copy is for another thread, and shares the indexes.
class MapFileReader {
 public:
  /// Its views last until the callback returns.
  struct Entry {
    std::string_view key;     // Encoded.
    std::string_view value;   // As its Writable wrote it.
    std::string_view record;  // Of record_type().
  };
  using OnEntry = std::function<void(const Entry&)>;
  enum class Side : std::uint8_t { after, before };

  /// Of `options`, it uses the schema and the file system.
  explicit MapFileReader(const std::string& path, const Options& options = {});
  MapFileReader(const MapFileReader& other);
  MapFileReader& operator=(const MapFileReader&) = delete;
  ~MapFileReader();

  const Type& key_type() const;
  /// A record with the fields `key` and `value`.
  const Type& record_type() const;

  /// From text: bytes in hex, and the fields of a composite key between TABs or commas. Leading
  /// fields alone make a prefix. Throws UsageError.
  std::string parse_key(std::string_view text) const;
  /// The same, for the keys that start with this text or these fields.
  std::string parse_prefix(std::string_view text) const;
  /// Whether a key is one string, of which any start is a prefix.
  bool has_text_keys() const;
  /// What parse_key() takes, for people: "site:int,url:text".
  std::string key_form() const;

  /// Visits every value of the key in file order, and returns their number.
  std::uint64_t get(std::string_view key, const OnEntry& on_entry);
  /// The key itself if it is there, or else its nearest neighbour on that side.
  std::optional<std::string> closest(std::string_view key, Side side);
  /// Visits the keys in [from, to) in order, over all parts, up to `limit` entries.
  std::uint64_t scan(std::string_view from, std::optional<std::string_view> to,
                     const OnEntry& on_entry, std::uint64_t limit = UINT64_MAX);
  /// The `to` that ends a scan of the keys that start with `prefix`.
  static std::optional<std::string> end_of_prefix(std::string_view prefix);

 private:
  class Files;
  class Cursor;

  Cursor& cursor(std::size_t part);
  std::uint64_t get_from(std::size_t part, std::string_view key, const OnEntry& on_entry);

  std::shared_ptr<Files> files_;
  std::vector<std::unique_ptr<Cursor>> cursors_;
};

}  // namespace sheaf
