#include "jobs/aggregate.hpp"

#include <charconv>
#include "sheaf/fields.hpp"
#include "sheaf/fold.hpp"
#include "sheaf/scan.hpp"

namespace sheaf::jobs {
namespace {

/// A number if the text spells one. Text such as "1,5" or "$3" is refused: it is meant as a
/// number, and comparing it as text would give a wrong answer.
Field number_or_text(const Field& field) {
  static constexpr ByteSet signs(" +-");
  static constexpr ByteSet in_amounts("0123456789,.' $%()\xe2\x82\xac\xc2\xa3\xa0");
  static constexpr ByteSet in_reals("0123456789.eE+- ");
  static constexpr ByteSet exponent_marks("eE");
  std::string_view rest = field.bytes;
  while (!rest.empty() && signs.has(rest.front())) rest.remove_prefix(1);
  const bool is_numeric = in_amounts.covers(rest);
  if (!is_numeric &&
      !(rest.front() <= '9' && in_reals.covers(rest) && exponent_marks.count_in(rest) > 0))
    return field;
  try {
    return to_number(field);
  } catch (const Malformed& fault) {
    if (!is_numeric) return field;
    throw Malformed(std::string(fault.what()) +
                    "; put :text after the field's name to compare text");
  }
}

bool before(const Field& left, const Field& right) {
  if (left.kind == Kind::int64 && right.kind == left.kind) return left.integer < right.integer;
  if (left.is_number() != right.is_number() || (!left.is_number() && left.kind != right.kind)) {
    const Field& text = is_string(left.kind) ? left : right;
    throw Malformed("some values are text, such as " + excerpt(text.bytes) +
                    ", and others are not; :text after the name compares all as text");
  }
  if (is_string(left.kind)) return left.bytes < right.bytes;
  if (!left.is_real() && !right.is_real()) return left.integer < right.integer;
  const auto first = static_cast<double>(left.number());
  const auto second = static_cast<double>(right.number());
  // Unlike operator<, the order of keys has a place for NaN and -0.0.
  const auto order = Encoding<double>::ordered(first) <=> Encoding<double>::ordered(second);
  return std::is_lt(order) || (std::is_eq(order) && left.number() < right.number());
}

}  // namespace

Aggregate::Rule Aggregate::Rule::of(Function function, const Type& input, bool as_text) {
  Rule rule{function};
  const Kind usual = usual_kind(input);
  const bool is_typed = unwrapped(input).kind == usual;
  if (function == Function::mean) {
    rule.kind = Kind::float64;
  } else if (function == Function::sum) {
    rule.kind = !is_typed || is_string(usual) ? Kind::any : Kind::int64;
    if (is_typed && is_real(usual)) rule.kind = Kind::float64;
  } else if (function != Function::count) {
    rule.kind = is_typed ? usual : Kind::any;
    if (as_text) rule.kind = Kind::text;
    rule.parses = input.kind == Kind::cell && !as_text;
  }
  const bool may_be_blank = is_string(usual) && !is_string(rule.kind);
  rule.optional = function != Function::count && rule.kind != Kind::any &&
                  (input.kind == Kind::optional || may_be_blank);
  return rule;
}

Type Aggregate::Rule::result_type() const {
  return optional ? Type{Kind::optional, {{kind}}} : Type{kind};
}

Aggregate::Rest& Aggregate::rest() {
  if (!rest_) rest_ = std::make_unique<Rest>();
  return *rest_;
}

void Aggregate::add_integers(WideSum sum) {
  if (std::int64_t narrow = 0; !__builtin_add_overflow(word_, sum.total, &narrow)) {
    word_ = narrow;
  } else {
    rest().carried.total += sum.total;
  }
}

WideSum Aggregate::integers() const {
  return {rule_.is_total() ? word_ + (rest_ ? rest_->carried.total : 0) : 0};
}

void Aggregate::Rule::parse_other(Field& field) const {
  std::int64_t integer = 0;
  if (const auto [end, error] = std::from_chars(field.bytes.begin(), field.bytes.end(), integer);
      field.kind == Kind::text && error == std::errc() && end == field.bytes.end()) {
    field = Field::of_integer(integer);  // As most are.
  } else {
    field = parses ? number_or_text(field) : to_number(field);
  }
}

std::size_t Aggregate::add_other(const Field& field) {
  const std::size_t held = heap_bytes();
  if (!rule_.is_total()) {
    std::string scratch;
    offer(convert(field, rule_.kind, scratch));
  } else if (field.is_real()) {
    ++count_;
    has_reals_ = true;
    rest().reals.add(field.real);
  } else if (!field.is_null()) {
    ++count_;
    add_integers({field.integer});
  }
  return heap_bytes() - held;
}

Field Aggregate::best() const {
  if (is_string(best_kind_)) return Field::of_bytes(rest_->text, best_kind_);
  const Field integer = Field::of_integer(word_, best_kind_);
  return integer.is_real() ? Field::of_real(std::bit_cast<double>(word_), best_kind_) : integer;
}

void Aggregate::offer(const Field& candidate) {
  if (candidate.is_null()) return;
  if (const Field held = best();
      !held.is_null() &&
      !(rule_.function == Function::min ? before(candidate, held) : before(held, candidate)))
    return;
  best_kind_ = candidate.kind;
  word_ = candidate.is_real() ? std::bit_cast<std::int64_t>(candidate.real) : candidate.integer;
  if (is_string(best_kind_)) rest().text = candidate.bytes;
}

void Aggregate::merge(const Aggregate& other) {
  count_ += other.count_;
  add_integers(other.integers());
  if (other.has_reals_) rest().reals.add(other.rest_->reals);
  has_reals_ |= other.has_reals_;
  offer(other.best());
}

Field Aggregate::total() const {
  if (rule_.function == Function::count) return Field::of_integer(count_);
  if (!rule_.is_total()) return best();
  if (count_ == 0) return {};
  if (rule_.function == Function::sum && !has_reals_)
    return Field::of_integer(Sum::Of<std::int64_t>::finish(integers()));
  ExactSum all = has_reals_ ? rest_->reals : ExactSum();
  all.add(integers());
  return Field::of_real(rule_.function == Function::mean ? all.value() / static_cast<double>(count_)
                                                         : all.value());
}

void Aggregate::finish(bool nested, Buffer& out) const {
  const Field result = total();
  if (rule_.optional) Encoding<bool>::put(out, !result.is_null());
  if (!rule_.optional || !result.is_null())
    encode_field(rule_.kind, result, nested || rule_.optional, out);
}

void Aggregate::put(Buffer& out) const {
  const std::array head{static_cast<char>(rule_.function), static_cast<char>(rule_.kind),
                        static_cast<char>(rule_.optional), static_cast<char>(has_reals_),
                        static_cast<char>(best_kind_)};
  store(out.extend(head.size()), head);
  Encoding<WideSum>::put(out, {count_});
  Encoding<WideSum>::put(out, integers());
  if (has_reals_) rest_->reals.put(out);
  if (best_kind_ == Kind::null) return;
  out.append_big_endian(word_);
  put_string(out, best().bytes);
}

Aggregate Aggregate::take(Decoder& in) {
  Aggregate taken(Rule{static_cast<Function>(in.take<std::uint8_t>()),
                       static_cast<Kind>(in.take<std::uint8_t>()), Encoding<bool>::take(in)});
  taken.has_reals_ = Encoding<bool>::take(in);
  taken.best_kind_ = static_cast<Kind>(in.take<std::uint8_t>());
  taken.count_ = static_cast<std::int64_t>(Encoding<WideSum>::take(in).total);
  taken.add_integers(Encoding<WideSum>::take(in));
  if (taken.has_reals_) taken.rest().reals = ExactSum::take(in);
  if (taken.best_kind_ == Kind::null) return taken;
  taken.word_ = static_cast<std::int64_t>(in.take<std::uint64_t>());
  if (std::string text = in.take_string(); is_string(taken.best_kind_))
    taken.rest().text = std::move(text);
  return taken;
}

}  // namespace sheaf::jobs
