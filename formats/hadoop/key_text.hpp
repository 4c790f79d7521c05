#pragma once

#include <string>
#include <string_view>

#include "sheaf/type.hpp"

namespace sheaf::hadoop {

/// An encoded key from what a person typed. Throws Malformed.
std::string parse_key(const Type& type, std::string_view text);

}  // namespace sheaf::hadoop
