#pragma once

#include <cstddef>
#include <optional>
#include <type_traits>

#include "sheaf/detail/fold_table.hpp"
#include "sheaf/encoding.hpp"
#include "sheaf/program.hpp"
#include "sheaf/task.hpp"

namespace sheaf {

namespace detail {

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

}  // namespace detail

/// Takes the output of a mapper or reducer. Keys and values are copied before the call returns.
/// With a `Fold`, the values of equal keys are combined on the spot.
template <class K, class V = Null, class Fold = void>
class Emit {
 public:
  using Key = K;
  using Value = V;
  using Folding = Fold;
  using Sink = typename detail::SinkFor<V, Fold>::type;

  Emit(Sink& sink, Task task) : sink_(sink), task_(task) {}
  Emit(const Emit&) = delete;  // Take it by reference: sheaf::Emit<Key, Value>& emit
  Emit& operator=(const Emit&) = delete;
  ~Emit() = default;

  void operator()(const Argument<K>& key,
                  const typename detail::EmittedValue<V, Fold>::type& value) {
    sink_.add(encode<K>(key, scratch_), value);
  }
  void operator()(const Argument<K>& key)
    requires std::same_as<V, Null>
  {
    (*this)(key, Null{});
  }

  /// A hint from `look_ahead` that this key is soon to be emitted. It changes no result.
  void expect(const Argument<K>& key)
    requires(!std::is_void_v<Fold>)
  {
    sink_.expect(encode<K>(key, scratch_));
  }

  const Task& task() const { return task_; }

 private:
  Sink& sink_;
  Task task_;
  Buffer scratch_;
};

}  // namespace sheaf
