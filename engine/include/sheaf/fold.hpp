#pragma once

// A fold combines the values of a key as they are emitted: Emit<Key, Value, Fold>. It must be
// associative and commutative, because sheaf applies it in any order and any number of steps.
//
// Your own fold is either a struct with `void operator()(Value& total, const Value& next) const`,
// or, where the running total has another type, a struct shaped like Sum::Of below.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <utility>
#include <vector>

#include "sheaf/encoding.hpp"
#include "sheaf/error.hpp"
#include "sheaf/exact_sum.hpp"

namespace sheaf {

namespace detail {

/// The order of keys, which unlike operator< has a place for NaN and -0.0.
template <class A, class B>
bool before(const A& left, const B& right) {
  if constexpr (std::floating_point<A>) {
    return Encoding<A>::ordered(left) < Encoding<A>::ordered(right);
  } else {
    return left < right;
  }
}

}  // namespace detail

/// Exact: floats are rounded once, and an integer total that does not fit its type is an error.
struct Sum {
  template <class V>
  struct Of {
    static_assert(std::integral<V>, "sheaf::Sum adds numbers");
    using State = WideSum;

    static State start(V value) { return {value}; }
    static void add(State& sum, V value) { sum.total += value; }
    static void merge(State& sum, const State& other) { sum.total += other.total; }
    static V finish(const State& sum) {
      const auto total = static_cast<V>(sum.total);
      if (total != sum.total) {
        throw Error("the sum does not fit in " + std::to_string(8 * sizeof(V)) + " bits");
      }
      return total;
    }
  };

  template <std::floating_point V>
  struct Of<V> {
    using State = ExactSum;

    static State start(V value) {
      State sum;
      add(sum, value);
      return sum;
    }
    static void add(State& sum, V value) { sum.add(static_cast<double>(value)); }
    static void merge(State& sum, const State& other) { sum.add(other); }
    static double finish(const State& sum) { return sum.value(); }
  };
};

struct Min {
  template <class V>
  void operator()(V& least, const V& next) const {
    if (detail::before(next, least)) least = next;
  }
};

struct Max {
  template <class V>
  void operator()(V& greatest, const V& next) const {
    if (detail::before(greatest, next)) greatest = next;
  }
};

/// The `Count` greatest values, greatest first, as a std::vector.
template <std::size_t Count>
struct Top {
  static_assert(Count > 0);

  template <class V>
  struct Of {
    using State = std::vector<V>;

    static State start(const Argument<V>& value) { return {V(value)}; }
    static void add(State& top, const Argument<V>& argument) {
      V value(argument);
      const auto after = [](const V& one, const V& other) { return detail::before(other, one); };
      if (top.size() == Count) {
        if (!after(value, top.back())) return;
        top.pop_back();
      }
      const auto place = std::upper_bound(top.begin(), top.end(), value, after);
      top.insert(place, std::move(value));
    }
    static void merge(State& top, const State& other) {
      for (const V& value : other) add(top, value);
    }
    static State finish(const State& top) { return top; }
  };
};

}  // namespace sheaf
