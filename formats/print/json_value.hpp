#pragma once

#include <simdjson.h>

#include <optional>

#include "sheaf/scan.hpp"
#include "sheaf/type.hpp"

namespace sheaf {

/// Nothing for a value that no Field can hold.
inline std::optional<Field> scalar_of(simdjson::dom::element element) {
  namespace dom = simdjson::dom;
  switch (element.type()) {
    case dom::element_type::NULL_VALUE: return Field{};
    case dom::element_type::BOOL:
      return Field::of_integer(element.get_bool().value_unsafe() ? 1 : 0, Kind::boolean);
    case dom::element_type::INT64: return Field::of_integer(element.get_int64().value_unsafe());
    case dom::element_type::DOUBLE: return Field::of_real(element.get_double().value_unsafe());
    case dom::element_type::STRING: return Field::of_bytes(element.get_string().value_unsafe());
    default: return std::nullopt;
  }
}

inline bool takes_as_it_is(const Visitor& visitor, std::string_view json) {
  return visitor.takes_json() && scanner().find_either(json, '\n', '\r') == std::string_view::npos;
}

}  // namespace sheaf
