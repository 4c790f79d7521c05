#include "detect/utf8.hpp"

#include <simdjson.h>

namespace sheaf {

bool is_utf8(std::string_view bytes) { return is_ascii(bytes) || simdjson::validate_utf8(bytes); }

}  // namespace sheaf
