#pragma once

#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <string_view>

#include "sheaf/bytes.hpp"

namespace sheaf::java {

/// java.io.DataOutput and Hadoop's WritableUtils. It appends to a buffer that outlives it.
class DataOutput {
 public:
  explicit DataOutput(Buffer& out) : out_(out) {}

  /// writeBoolean, writeByte, writeShort, writeChar, writeInt or writeLong, by the type.
  template <std::integral T>
  void write(T value) {
    out_.append_big_endian(value);
  }
  void write(bool value) { out_.push_back(value ? 1 : 0); }
  void write(float value) { write(std::bit_cast<std::int32_t>(canonical(value))); }
  void write(double value) { write(std::bit_cast<std::int64_t>(canonical(value))); }
  void write_bytes(std::string_view bytes) { out_.append(bytes); }

  void write_vlong(std::int64_t value) {
    if (value >= -112 && value <= 127) {
      write(static_cast<std::int8_t>(value));
    } else {
      write_long_vlong(value);
    }
  }
  /// Text.writeString.
  void write_text(std::string_view text) {
    write_vlong(std::ssize(text));
    write_bytes(text);
  }
  /// writeUTF, from UTF-8. Throws Error past 65,535 bytes.
  void write_utf(std::string_view text);

 private:
  template <class T>
  static T canonical(T value) {
    return std::isnan(value) ? std::numeric_limits<T>::quiet_NaN() : value;
  }
  void write_long_vlong(std::int64_t value);

  Buffer& out_;
};

}  // namespace sheaf::java
