#include "sheaf/fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <charconv>
#include <cmath>
#include <ranges>

#include "sheaf/encoding.hpp"
#include "sheaf/error.hpp"
#include "sheaf/scan.hpp"

namespace sheaf {
namespace {

[[noreturn]] void refuse(const Field& field, std::string_view wanted) {
  throw Malformed(fmt::format("{} is not {}", excerpt(to_string(field)), wanted));
}

Field to_integer(const Field& field, Kind kind) {
  Field number = to_number(field);
  if (number.is_real() && std::trunc(number.real) == number.real &&
      std::abs(number.real) <= 0x1p53) {
    number = Field::of_integer(static_cast<std::int64_t>(number.real));
  }
  const std::int64_t value = number.integer;
  const bool fits =
      (kind != Kind::int8 || std::in_range<std::int8_t>(value)) &&
      (kind != Kind::int16 || std::in_range<std::int16_t>(value)) &&
      ((kind != Kind::int32 && kind != Kind::vint) || std::in_range<std::int32_t>(value)) &&
      (kind != Kind::uint64 || value >= 0);
  if (number.is_real() || !fits) refuse(field, fmt::format("of type {}", name_of(kind)));
  return number;
}

Field to_boolean(const Field& field) {
  if (field.kind == Kind::boolean) return field;
  const std::string text = to_string(field);
  if (text != "true" && text != "false") refuse(field, "true or false");
  return Field::of_integer(text == "true" ? 1 : 0, Kind::boolean);
}

}  // namespace

std::optional<std::size_t> find_name(std::span<const std::string> names, std::string_view name) {
  auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    const auto alike = [&](const std::string& known) { return boost::iequals(known, name); };
    if (std::ranges::count_if(names, alike) != 1) return std::nullopt;
    found = std::ranges::find_if(names, alike);
  }
  return static_cast<std::size_t>(found - names.begin());
}

std::size_t find_field(std::span<const std::string> names, std::string_view name) {
  if (const std::optional<std::size_t> index = find_name(names, name)) return *index;
  throw UsageError("there is no field " + excerpt(name) + suggest(name, names));
}

Kind usual_kind(const Type& field) {
  const Type& own = unwrapped(field);
  if (own.kind == Kind::any) return own.parts.front().kind;
  return own.kind == Kind::cell ? Kind::text : own.kind;
}

Field to_number(const Field& field) {
  if (field.is_number() || field.is_null()) return field;
  if (field.kind == Kind::boolean) return Field::of_integer(field.integer);
  if (field.kind == Kind::bytes)
    throw Malformed(
        "it holds bytes, not a number; if they are digits, declare them as latin1<N> or text");

  std::string_view text = blanks.trim(field.bytes);
  if (text.empty()) return {};
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);

  std::int64_t integer = 0;
  if (const auto [end, error] = std::from_chars(text.begin(), text.end(), integer);
      end == text.end()) {
    if (error != std::errc()) refuse(field, "a number that fits in 64 bits");
    return Field::of_integer(integer);
  }
  double real = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), real);
  if (error != std::errc() || end != text.end()) {
    refuse(field, "a number such as -1234.5, with a point and no grouping or unit");
  }
  return Field::of_real(real);
}

Field convert(const Field& field, Kind kind, std::string& scratch) {
  if (field.is_null() || kind == Kind::any) return field;
  if (is_integer(kind)) return to_integer(field, kind);
  if (kind == Kind::boolean) return to_boolean(field);
  if (is_real(kind)) {
    const Field number = to_number(field);
    if (number.kind != Kind::int64) return number;
    const auto real = static_cast<double>(number.integer);
    if (real != number.number()) refuse(field, "a number that a double holds exactly");
    return Field::of_real(real);
  }
  if (is_string(field.kind)) return field;
  scratch = to_string(field);
  return Field::of_bytes(scratch);
}

KeyFields::KeyFields(std::span<const std::string> specs) {
  for (const std::string& list : specs) {
    for (const auto spec : std::views::split(list, ',')) {
      parts_.push_back(parse({spec.begin(), spec.end()}));
    }
  }
}

KeyFields::Part KeyFields::parse(std::string_view spec) {
  Part part;
  // Only known words are modifiers, so that a name may hold a colon.
  for (std::size_t colon = 0; (colon = spec.rfind(':')) != std::string_view::npos;
       spec = spec.substr(0, colon)) {
    const std::string_view word = spec.substr(colon + 1);
    const bool both = word == "nr" || word == "rn";
    const bool numeric = both || word == "n" || word == "numeric";
    const bool descending = both || word == "r" || word == "desc";
    std::optional<Kind> chosen;
    for (const Kind kind : {Kind::text, Kind::int32, Kind::int64, Kind::float64}) {
      if (word == name_of(kind)) chosen = kind;
    }
    if (!numeric && !descending && !chosen) break;
    part.numeric |= numeric;
    part.descending |= descending;
    if (chosen) part.chosen = chosen;
  }
  if (spec.empty()) throw UsageError("a field has no name");
  part.name = spec;
  return part;
}

std::vector<std::string> KeyFields::names() const {
  std::vector<std::string> names;
  names.reserve(parts_.size());
  for (const Part& part : parts_) names.push_back(part.name);
  return names;
}

Type KeyFields::bind(std::span<const Type> types, Typing typing, Nulls nulls) {
  nulls_ = nulls;
  Type key{Kind::tuple, {}, names()};
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    Part& part = parts_[i];
    const bool as_found = typing == Typing::as_found;
    const bool varies = unwrapped(types[i]).kind == Kind::any;
    const Kind usual = usual_kind(types[i]);
    part.kind = varies && as_found ? Kind::any : usual;
    const bool parses = part.numeric && !is_integer(part.kind) && !is_real(part.kind);
    if (parses) part.kind = as_found ? Kind::any : Kind::int64;
    part.kind = part.chosen.value_or(part.kind);
    part.is_native = !part.numeric && (part.kind == Kind::any || (part.kind == usual && !varies));
    const bool may_be_blank = is_string(usual) && !is_string(part.kind);
    part.optional = nulls == Nulls::allowed && part.kind != Kind::any &&
                    (types[i].kind == Kind::optional || may_be_blank);

    Type type{part.kind};
    if (part.optional) type = {Kind::optional, {type}};
    if (part.descending) type = {Kind::descending, {type}};
    key.parts.push_back(std::move(type));
  }
  if (parts_.size() == 1) {
    Type lone = std::move(key.parts.front());
    lone.names = key.names;
    key = std::move(lone);
  }
  is_nested_ = !is_scalar(key.kind);
  is_plain_text_ = key.kind == Kind::text;
  return key;
}

void KeyFields::encode_part(const Part& part, const Field& field, Buffer& out) const {
  if (field.is_null() && nulls_ == Nulls::refused && part.kind != Kind::null) {
    throw Malformed("the key is null; choose a field that every record has");
  }
  const std::size_t start = out.size();
  if (part.optional) Encoding<bool>::put(out, !field.is_null());
  if (!part.optional || !field.is_null()) encode_field(part.kind, field, is_nested_, out);
  if (part.descending) invert_from(out, start);
}

std::string_view KeyFields::encode_parts(std::span<const Field> fields, Buffer& scratch) const {
  scratch.clear();
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    const Part& part = parts_[i];
    try {
      if (part.is_native) {
        encode_part(part, fields[i], scratch);
      } else {
        std::string text;
        encode_part(part, convert(part.numeric ? to_number(fields[i]) : fields[i], part.kind, text),
                    scratch);
      }
    } catch (const Malformed& fault) {
      throw Malformed(fmt::format("field {}: {}", part.name, fault.what()));
    }
  }
  return scratch.view();
}

}  // namespace sheaf
