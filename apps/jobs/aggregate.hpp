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

  /// What the aggregates of one column have in common.
  struct Rule {
    /// `as_text` makes min and max compare text even where it spells numbers.
    static Rule of(Function function, const Type& input, bool as_text);
    Type result_type() const;
    /// Makes a number of text, where the function wants one. Throws Malformed.
    void parse(Field& field) const {
      if (field.kind != Kind::int64 && (parses || is_total())) parse_other(field);
    }
    void parse_other(Field& field) const;
    bool is_total() const { return function == Function::sum || function == Function::mean; }

    Function function = Function::count;
    Kind kind = Kind::int64;  // Of the result.
    bool optional = false;
    bool parses = false;
  };

  explicit Aggregate(Rule rule) : rule_(rule) {}

  void count() { ++count_; }
  /// Takes what Rule::parse has left, and returns by how much heap_bytes() grew. Throws Malformed.
  std::size_t add(const Field& field) {
    std::int64_t sum = 0;
    if (field.kind != Kind::int64 || !rule_.is_total() ||
        __builtin_add_overflow(word_, field.integer, &sum))
      return add_other(field);
    ++count_;
    word_ = sum;
    return 0;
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
  /// What most aggregates do without. It is apart, so that more groups fit in cache.
  struct Rest {
    WideSum carried;  // What overflowed word_.
    ExactSum reals;
    std::string text;
  };

  void add_integers(WideSum sum);
  WideSum integers() const;
  Rest& rest();
  std::size_t add_other(const Field& field);
  void offer(const Field& candidate);
  Field best() const;
  Field total() const;

  Rule rule_;
  bool has_reals_ = false;
  Kind best_kind_ = Kind::null;
  std::int64_t count_ = 0;
  std::int64_t word_ = 0;  // The total of the integers, or the bits of the best number.
  std::unique_ptr<Rest> rest_;
};

/// A group's aggregates. The usual one or two lie in the fold's table itself.
using Aggregates = boost::container::small_vector<Aggregate, 2>;

}  // namespace sheaf::jobs

template <>
struct sheaf::Encoding<sheaf::jobs::Aggregate> {
  static void put(Buffer& out, const jobs::Aggregate& aggregate) { aggregate.put(out); }
  static jobs::Aggregate take(Decoder& in) { return jobs::Aggregate::take(in); }
};

template <>
struct sheaf::Encoding<sheaf::jobs::Aggregates> : ListEncoding<jobs::Aggregates> {};
