#include "print/json_value.hpp"

#include "print/json.hpp"
#include "sheaf/error.hpp"

namespace sheaf {

namespace dom = simdjson::dom;

void describe_json(std::string_view json, Visitor& visitor) {
  static thread_local dom::parser parser;  // Only so that its memory is kept.
  dom::element whole;
  if (parser.parse(json.data(), json.size()).get(whole) != simdjson::SUCCESS) {
    throw Malformed(excerpt(json) + " is not JSON");
  }
  const auto describe_value = [&](dom::element value) {
    if (const std::optional<Field> field = scalar_of(value)) {
      visitor.field(*field);
    } else {
      visitor.literal(simdjson::minify(value));
    }
  };
  if (takes_as_it_is(visitor, json)) {
    visitor.literal(json);
  } else if (dom::object object; whole.get(object) == simdjson::SUCCESS) {
    visitor.begin(Visitor::Group::record);
    for (const dom::key_value_pair member : object) {
      visitor.name(member.key);
      describe_value(member.value);
    }
    visitor.end();
  } else {
    describe_value(whole);
  }
}

}  // namespace sheaf
