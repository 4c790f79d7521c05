#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <memory>
#include <string>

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
  void add(const Field& field) {
    if (function_ == Function::count) {
      ++count_;
    } else if (field.form == Field::Form::integer && is_total()) {
      ++count_;
      integers_.total += field.integer;
    } else {
      add_other(field);
    }
  }
  void merge(const Aggregate& other);
  /// Appends the result, encoded. Throws Error for a total that does not fit.
  void finish(bool nested, Buffer& out) const;

  std::size_t heap_bytes() const {
    return rest_ ? sizeof(Rest) + rest_->text.capacity() + rest_->reals.heap_bytes() : 0;
  }
  void put(Buffer& out) const;
  static Aggregate take(Decoder& in);

 private:
  /// What counts and integer totals do without. It is apart, so that more of those fit in cache.
  struct Rest {
    ExactSum reals;
    Field best;  // Its bytes are in text.
    std::string text;
  };

  struct RestPointer : std::unique_ptr<Rest> {
    using unique_ptr::operator=;
    RestPointer() = default;
    RestPointer(RestPointer&&) = default;
    RestPointer(const RestPointer& other)
        : unique_ptr(other ? std::make_unique<Rest>(*other) : nullptr) {}
    RestPointer& operator=(RestPointer other) noexcept {
      swap(other);
      return *this;
    }
  };

  bool is_total() const { return function_ == Function::sum || function_ == Function::mean; }
  Rest& rest();
  void add_other(const Field& field);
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
  RestPointer rest_;
};

/// A group's aggregates. The usual one or two lie in the fold's table itself.
using Aggregates = boost::container::small_vector<Aggregate, 2>;

}  // namespace sheaf::jobs

template <>
struct sheaf::Encoding<sheaf::jobs::Aggregates> {
  using Argument = const jobs::Aggregates&;
  static void put(Buffer& out, const jobs::Aggregates& all) {
    for (const jobs::Aggregate& aggregate : all) {
      Encoding<bool>::put(out, true);
      aggregate.put(out);
    }
    Encoding<bool>::put(out, false);
  }
  static jobs::Aggregates take(Decoder& in) {
    jobs::Aggregates all;
    while (Encoding<bool>::take(in)) all.push_back(jobs::Aggregate::take(in));
    return all;
  }
};
