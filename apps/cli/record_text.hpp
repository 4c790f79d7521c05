#pragma once

#include "sheaf/formats.hpp"
#include "sheaf/inspect.hpp"

namespace sheaf::cli {

inline constexpr const char* raw_help = "The serialized key in hex, a TAB, and the value in hex";

/// A record as cat and get print it, with no line end.
inline void append_record(const Type& type, std::string_view record, bool raw, Buffer& out) {
  if (!raw) {
    append_json(type, record, out);
    return;
  }
  const Pair pair = raw_pair(type, record);
  append_hex(pair.key, out);
  out.push_back('\t');
  append_hex(pair.value, out);
}

}  // namespace sheaf::cli
