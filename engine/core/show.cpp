#include <fmt/format.h>

#include "sheaf/type.hpp"

namespace sheaf {
namespace {

class Shown final : public Visitor {
 public:
  void field(const Field& field) override {
    start_item();
    switch (field.form) {
      case Field::Form::null: text += "null"; break;
      case Field::Form::boolean: text += field.integer != 0 ? "true" : "false"; break;
      case Field::Form::integer: text += fmt::to_string(field.integer); break;
      case Field::Form::float32: text += fmt::to_string(static_cast<float>(field.real)); break;
      case Field::Form::float64: text += fmt::to_string(field.real); break;
      default: text += fmt::format("{:?}", field.bytes);
    }
  }
  void literal(std::string_view json) override {
    start_item();
    text += json;
  }
  void begin(Group /*group*/) override {
    start_item();
    text += '(';
    is_first_ = true;
  }
  void name(std::string_view name) override {
    start_item();
    text += fmt::format("{}: ", name);
    is_first_ = true;
  }
  void end() override {
    text += ')';
    is_first_ = false;
  }

  std::string text;

 private:
  void start_item() {
    if (!std::exchange(is_first_, false)) text += ", ";
  }

  bool is_first_ = true;
};

}  // namespace

std::string show(const Type& type, std::string_view encoded) {
  Shown shown;
  describe(type, encoded, shown);
  return std::move(shown.text);
}

}  // namespace sheaf
