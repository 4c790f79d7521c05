#pragma once

#include <cmath>

#include "sheaf/formats.hpp"

namespace sheaf::cli {

/// Writes the JSON that commands print. A value is a number, a string, an optional, or a function
/// that writes the members of an object.
class JsonBuilder {
 public:
  explicit JsonBuilder(Buffer& out) : json_(json_writer(out)) {}

  template <class T>
  void value(const T& value) {
    if constexpr (std::invocable<T>) {
      json_->begin(Visitor::Group::record);
      value();
      json_->end();
    } else if constexpr (std::integral<T>) {
      json_->field(Field::of_integer(static_cast<std::int64_t>(value),
                                     std::same_as<T, bool> ? Kind::boolean : Kind::int64));
    } else if constexpr (std::floating_point<T>) {
      json_->field(Field::of_real(std::round(value * 1e6) / 1e6));
    } else if constexpr (requires { value.has_value(); }) {
      value ? this->value(*value) : json_->field({});
    } else {
      json_->field(Field::of_bytes(value));
    }
  }

  void member(std::string_view name, const auto& content) {
    json_->name(name);
    value(content);
  }

  /// A list of the items, or of objects whose members `write` gives for each.
  void list(std::string_view name, const auto& items, const auto&... write) {
    json_->name(name);
    json_->begin(Visitor::Group::list);
    for (const auto& item : items) {
      if constexpr (sizeof...(write) == 0) {
        value(item);
      } else {
        value([&] { (write(item), ...); });
      }
    }
    json_->end();
  }

 private:
  std::unique_ptr<Visitor> json_;
};

}  // namespace sheaf::cli
