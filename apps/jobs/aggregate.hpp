#pragma once

#include <cstdint>
#include <string>
#include <tuple>

#include "sheaf/exact_sum.hpp"
#include "sheaf/reader.hpp"

namespace sheaf::jobs {

/// One running aggregate of one group. Null and blank values are left out, as in SQL.
class Aggregate {
 public:
  enum class Function : std::uint8_t { count, sum, min, max, mean };

  Aggregate() = default;
  /// An empty one. `as_text` makes min and max compare text even where it spells numbers.
  Aggregate(Function function, FieldType input, bool as_text);

  Type result_type() const;
  /// Throws Malformed.
  void add(const Field& field);
  void merge(const Aggregate& other);
  /// Appends the result, encoded. Throws Error for a total that does not fit.
  void finish(bool nested, Buffer& out) const;

  std::size_t heap_bytes() const { return text_.capacity() + reals_.heap_bytes(); }
  void put(Buffer& out) const;
  static Aggregate take(Decoder& in);

 private:
  void offer(const Field& candidate);
  Field best() const;
  Field total() const;

  Function function_ = Function::count;
  Kind kind_ = Kind::int64;  // Of the result.
  bool optional_ = false;
  bool parses_ = false;
  bool has_reals_ = false;
  std::int64_t count_ = 0;
  WideSum integers_;
  ExactSum reals_;
  Field best_;  // Its bytes are in text_.
  std::string text_;
};

}  // namespace sheaf::jobs

template <>
struct sheaf::Encoding<sheaf::jobs::Aggregate> {
  using Argument = jobs::Aggregate;
  static void put(Buffer& out, const jobs::Aggregate& aggregate) { aggregate.put(out); }
  static jobs::Aggregate take(Decoder& in) { return jobs::Aggregate::take(in); }
};
