#include "jobs/aggregate.hpp"

#include "sheaf/fields.hpp"
#include "sheaf/fold.hpp"

namespace sheaf::jobs {
namespace {

/// A number if the text spells one. Text such as "1,5" or "$3" is refused: it is meant as a
/// number, and comparing it as text would give a wrong answer.
Field number_or_text(const Field& field) {
  const std::size_t start = field.bytes.find_first_not_of(" +-");
  const std::string_view rest = field.bytes.substr(std::min(start, field.bytes.size()));
  const bool is_numeric = rest.find_first_not_of("0123456789,.' $%()\xe2\x82\xac\xc2\xa3\xa0") ==
                          std::string_view::npos;
  const bool may_have_exponent =
      rest.find_first_not_of("0123456789.eE+- ") == std::string_view::npos &&
      rest.find_first_of("eE") != std::string_view::npos && rest.front() <= '9';
  try {
    return is_numeric || may_have_exponent ? to_number(field) : field;
  } catch (const Malformed& fault) {
    if (!is_numeric) return field;
    throw Malformed(std::string(fault.what()) +
                    "; put :text after the field's name to compare text");
  }
}

bool before(const Field& left, const Field& right) {
  if (left.is_number() != right.is_number() || (!left.is_number() && left.form != right.form)) {
    const Field& text = left.form >= Field::Form::text ? left : right;
    throw Malformed("some values are text, such as " + excerpt(text.bytes) +
                    ", and others are not; :text after the name compares all as text");
  }
  if (left.form >= Field::Form::text) return left.bytes < right.bytes;
  if (!left.is_real() && !right.is_real()) return left.integer < right.integer;
  const auto first = static_cast<double>(left.number());
  const auto second = static_cast<double>(right.number());
  return detail::before(first, second) ||
         (!detail::before(second, first) && left.number() < right.number());
}

}  // namespace

Aggregate::Aggregate(Function function, FieldType input, bool as_text) : function_(function) {
  const bool is_typed = !input.varies && !input.untyped;
  if (function == Function::mean) {
    kind_ = Kind::float64;
  } else if (function == Function::sum) {
    kind_ = !is_typed || is_string(input.kind) ? Kind::any : Kind::int64;
    if (is_typed && is_real(input.kind)) kind_ = Kind::float64;
  } else if (function != Function::count) {
    kind_ = is_typed ? input.kind : Kind::any;
    if (as_text) kind_ = Kind::text;
    parses_ = input.untyped && !as_text;
  }
  const bool may_be_blank = is_string(input.kind) && !is_string(kind_);
  optional_ = function != Function::count && kind_ != Kind::any && (input.nullable || may_be_blank);
}

Type Aggregate::result_type() const {
  return optional_ ? Type{Kind::optional, {{kind_}}} : Type{kind_};
}

void Aggregate::add(const Field& field) {
  if (function_ == Function::count) {
    ++count_;
  } else if (function_ == Function::min || function_ == Function::max) {
    std::string scratch;
    offer(parses_ ? number_or_text(field) : convert(field, kind_, scratch));
  } else if (const Field number = field.is_number() ? field : to_number(field); !number.is_null()) {
    ++count_;
    if (number.is_real()) {
      has_reals_ = true;
      reals_.add(number.real);
    } else {
      integers_.total += number.integer;
    }
  }
}

Field Aggregate::best() const {
  Field field = best_;
  field.bytes = text_;
  return field;
}

void Aggregate::offer(const Field& candidate) {
  if (candidate.is_null()) return;
  if (best_.is_null() ||
      (function_ == Function::min ? before(candidate, best()) : before(best(), candidate))) {
    best_ = candidate;
    text_ = candidate.bytes;
  }
}

void Aggregate::merge(const Aggregate& other) {
  count_ += other.count_;
  integers_.total += other.integers_.total;
  reals_.add(other.reals_);
  has_reals_ |= other.has_reals_;
  offer(other.best());
}

Field Aggregate::total() const {
  if (function_ == Function::count) return Field::of_integer(count_);
  if (function_ == Function::min || function_ == Function::max) return best();
  if (count_ == 0) return {};
  if (function_ == Function::sum && !has_reals_)
    return Field::of_integer(Sum::Of<std::int64_t>::finish(integers_));
  ExactSum all = reals_;
  all.add(integers_);
  return Field::of_real(function_ == Function::mean ? all.value() / static_cast<double>(count_)
                                                    : all.value());
}

void Aggregate::finish(bool nested, Buffer& out) const {
  const Field result = total();
  if (optional_) Encoding<bool>::put(out, !result.is_null());
  if (!optional_ || !result.is_null()) encode_field(kind_, result, nested || optional_, out);
}

void Aggregate::put(Buffer& out) const {
  for (const int small :
       {static_cast<int>(function_), static_cast<int>(kind_), static_cast<int>(optional_),
        static_cast<int>(has_reals_), static_cast<int>(best_.form)}) {
    out.push_back(static_cast<char>(small));
  }
  Encoding<WideSum>::put(out, {count_});
  Encoding<WideSum>::put(out, integers_);
  if (has_reals_) reals_.put(out);
  if (best_.is_null()) return;
  out.append_big_endian(best_.is_real() ? std::bit_cast<std::int64_t>(best_.real) : best_.integer);
  put_string(out, text_);
}

Aggregate Aggregate::take(Decoder& in) {
  Aggregate taken;
  taken.function_ = static_cast<Function>(in.take<std::uint8_t>());
  taken.kind_ = static_cast<Kind>(in.take<std::uint8_t>());
  taken.optional_ = Encoding<bool>::take(in);
  taken.has_reals_ = Encoding<bool>::take(in);
  const auto form = static_cast<Field::Form>(in.take<std::uint8_t>());
  taken.count_ = static_cast<std::int64_t>(Encoding<WideSum>::take(in).total);
  taken.integers_ = Encoding<WideSum>::take(in);
  if (taken.has_reals_) taken.reals_ = ExactSum::take(in);
  if (form == Field::Form::null) return taken;
  const auto bits = in.take<std::uint64_t>();
  taken.best_ = Field::of_integer(static_cast<std::int64_t>(bits), form);
  if (taken.best_.is_real()) taken.best_.real = std::bit_cast<double>(bits);
  taken.text_ = in.take_string();
  return taken;
}

}  // namespace sheaf::jobs
