#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sheaf/bytes.hpp"

namespace sheaf::streaming {

/// The options of Hadoop's KeyFieldBasedPartitioner and KeyFieldBasedComparator, as in
/// "-k1,1 -k2,2nr". Fields and their bytes are counted from 1.
class KeySpecs {
 public:
  /// Throws UsageError.
  KeySpecs(std::string_view options, std::string separator);

  /// The highest number of a field at which a spec starts.
  std::size_t last_start() const;
  std::int32_t hash(std::string_view key) const;
  /// Appends bytes whose plain order is the comparator's.
  void append_sort_key(std::string_view key, Buffer& out) const;

 private:
  struct Spec {
    std::size_t first_field = 1;
    std::size_t first_byte = 1;
    std::size_t last_field = 0;  // 0: the end of the key.
    std::size_t last_byte = 0;   // 0: the end of the field.
    bool numeric = false;
    bool reversed = false;
  };

  static Spec parse(std::string_view text);
  std::optional<std::size_t> start_of(std::string_view key, std::size_t field) const;
  /// Nothing if the key is too short to have it.
  std::optional<std::string_view> part_of(std::string_view key, const Spec& spec) const;

  std::vector<Spec> specs_;
  std::string separator_;
};

}  // namespace sheaf::streaming
