#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "codec/codec.hpp"
#include "sheaf/input.hpp"

namespace sheaf::hadoop {

inline constexpr std::size_t marker_size = 16;
/// A sync is the int -1 and then the file's marker.
inline constexpr std::size_t sync_size = 4 + marker_size;

enum class Compression : std::uint8_t { none, record, block };

/// The start of a SequenceFile.
struct Header {
  int version = 6;
  std::string key_class;
  std::string value_class;
  Compression compression = Compression::none;
  const codec::Codec* codec = nullptr;
  std::map<std::string, std::string> metadata;
  std::string marker;
  std::size_t size = 0;  // In the file that it was read from.

  std::string sync() const { return "\xff\xff\xff\xff" + marker; }
  /// "" if it is not there.
  std::string metadata_at(const std::string& name) const;

  /// Consumes it. Throws DataError.
  static Header read(Input& input, Buffer& storage);
  std::string bytes() const;
};

}  // namespace sheaf::hadoop
