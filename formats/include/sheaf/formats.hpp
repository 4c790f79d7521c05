#pragma once

#include <string_view>

#include "sheaf/registry.hpp"

namespace sheaf {

/// Every reader, writer, decompressor and split strategy that sheaf comes with.
Registry standard_registry();

/// Appends an encoded key, value or record as JSON on one line. Throws Malformed.
void append_json(const Type& type, std::string_view encoded, Buffer& out);

void append_hex(std::string_view bytes, Buffer& out);

}  // namespace sheaf
