#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace sheaf {

/// An order of encoded keys that is not the order of their bytes. Threads call it at once. An order
/// that contradicts itself may leave pairs out of place, but none is lost.
class KeyOrder {
 public:
  virtual ~KeyOrder() = default;
  /// Negative, zero or positive. It is called for a few keys of each run.
  virtual int compare(std::string_view left, std::string_view right) const = 0;
  /// Gives each key a number below the count of keys. The numbers sort as the keys do, and equal
  /// keys have the same one. Sorting uses this, so that another language is called once for many
  /// keys.
  virtual void rank(std::span<const std::string_view> keys,
                    std::span<std::uint32_t> ranks) const = 0;
};

}  // namespace sheaf
