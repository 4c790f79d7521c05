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

Aggregate::Rest& Aggregate::rest() {
  if (!rest_) rest_ = std::make_unique<Rest>();
  return *rest_;
}

void Aggregate::add_other(const Field& field) {
  if (!is_total()) {
    std::string scratch;
    offer(parses_ ? number_or_text(field) : convert(field, kind_, scratch));
  } else if (const Field number = field.is_number() ? field : to_number(field); !number.is_null()) {
    ++count_;
    if (number.is_real()) {
      has_reals_ = true;
      rest().reals.add(number.real);
    } else {
      integers_.total += number.integer;
    }
  }
}

Field Aggregate::best() const {
  if (!rest_) return {};
  Field field = rest_->best;
  field.bytes = rest_->text;
  return field;
}

void Aggregate::offer(const Field& candidate) {
  if (candidate.is_null()) return;
  if (best().is_null() ||
      (function_ == Function::min ? before(candidate, best()) : before(best(), candidate))) {
    rest().best = candidate;
    rest().text = candidate.bytes;
  }
}

void Aggregate::merge(const Aggregate& other) {
  count_ += other.count_;
  integers_.total += other.integers_.total;
  if (other.has_reals_) rest().reals.add(other.rest_->reals);
  has_reals_ |= other.has_reals_;
  offer(other.best());
}

Field Aggregate::total() const {
  if (function_ == Function::count) return Field::of_integer(count_);
  if (function_ == Function::min || function_ == Function::max) return best();
  if (count_ == 0) return {};
  if (function_ == Function::sum && !has_reals_)
    return Field::of_integer(Sum::Of<std::int64_t>::finish(integers_));
  ExactSum all = has_reals_ ? rest_->reals : ExactSum();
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
  const Field kept = best();
  for (const int small :
       {static_cast<int>(function_), static_cast<int>(kind_), static_cast<int>(optional_),
        static_cast<int>(has_reals_), static_cast<int>(kept.form)}) {
    out.push_back(static_cast<char>(small));
  }
  Encoding<WideSum>::put(out, {count_});
  Encoding<WideSum>::put(out, integers_);
  if (has_reals_) rest_->reals.put(out);
  if (kept.is_null()) return;
  out.append_big_endian(kept.is_real() ? std::bit_cast<std::int64_t>(kept.real) : kept.integer);
  put_string(out, kept.bytes);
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
  if (taken.has_reals_) taken.rest().reals = ExactSum::take(in);
  if (form == Field::Form::null) return taken;
  const auto bits = in.take<std::uint64_t>();
  Rest& rest = taken.rest();
  rest.best = Field::of_integer(static_cast<std::int64_t>(bits), form);
  if (rest.best.is_real()) rest.best.real = std::bit_cast<double>(bits);
  rest.text = in.take_string();
  return taken;
}

}  // namespace sheaf::jobs
