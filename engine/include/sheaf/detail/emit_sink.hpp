#pragma once

// What stands behind an Emit: a fold table, or nothing but the encoding.

#include "sheaf/detail/fold_table.hpp"

namespace sheaf::detail {

template <class Combine, class V>
struct FoldByCall {
  static_assert(std::invocable<const Combine&, V&, const V&>,
                "a fold needs `void operator()(Value& total, const Value& next) const`");
  using State = V;

  static State start(const Argument<V>& value) { return V(value); }
  static void add(State& total, const Argument<V>& value) { Combine{}(total, V(value)); }
  static void merge(State& total, const State& other) { Combine{}(total, other); }
  static State finish(const State& total) { return total; }
};

template <class Fold, class V>
auto choose_fold() {
  if constexpr (requires { typename Fold::template Of<V>; }) {
    return typename Fold::template Of<V>{};
  } else if constexpr (requires { typename Fold::State; }) {
    return Fold{};
  } else {
    return FoldByCall<Fold, V>{};
  }
}

/// Any of the ways to write a fold, in the shape of Sum::Of.
template <class Fold, class V>
using FoldFor = decltype(choose_fold<Fold, V>());

/// What emit accepts as a value. A fold may take a type that is never encoded.
template <class V, class Fold>
struct EmittedValue {
  using type = Argument<V>;
};

template <class V, class Fold>
  requires requires { typename Fold::State; }
struct EmittedValue<V, Fold> {
  using type = std::conditional_t<std::derived_from<V, std::string>, std::string_view, V>;
};

/// Encodes values and passes them on, for an Emit with no fold.
template <class V>
class Unfolded {
 public:
  explicit Unfolded(FoldLimits /*limits*/) {}
  void send_to(Collector& next) { next_ = &next; }
  void add(std::string_view key, const Argument<V>& value) {
    next_->add(key, encode<V>(value, scratch_));
  }

 private:
  Collector* next_ = nullptr;
  Buffer scratch_;
};

template <class V, class Fold>
struct SinkFor {
  using type = FoldTable<FoldFor<Fold, V>, typename EmittedValue<V, Fold>::type>;
};

template <class V>
struct SinkFor<V, void> {
  using type = Unfolded<V>;
};

}  // namespace sheaf::detail
