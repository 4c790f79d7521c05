#pragma once

#include <functional>
#include <string>

#include "sheaf/reader.hpp"

namespace sheaf::cli {

inline constexpr const char* raw_help = "The serialized key in hex, a TAB, and the value in hex";

/// Appends a record's line as cat and get print it. Throws Malformed, and then appends nothing.
void append_record(const Type& type, std::string_view record, bool raw, Buffer& out);

}  // namespace sheaf::cli
