#pragma once

#include <string>
#include <string_view>

#include "sheaf/type.hpp"

namespace sheaf::hadoop {

/// An encoded key from what a person typed. Throws Malformed.
std::string parse_key(const Type& type, std::string_view text);

/// What is to be typed, as in "site:int,url:text".
std::string key_form(const Type& type);

}  // namespace sheaf::hadoop
