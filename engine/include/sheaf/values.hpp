#pragma once

#include <cstddef>
#include <iterator>

#include "sheaf/encoding.hpp"
#include "sheaf/error.hpp"
#include "sheaf/groups.hpp"

namespace sheaf {

/// The values of one key, streamed in task order and then emit order. They can be walked once,
/// and a second loop is an error.
/// A string arrives as a std::string_view that lasts until the next value.
template <class V>
class Values {
 public:
  class Iterator {
   public:
    using value_type = decltype(decode<V>({}));
    using difference_type = std::ptrdiff_t;

    explicit Iterator(Groups& groups) : groups_(&groups) {}
    value_type operator*() const { return decode<V>(groups_->pair().value); }
    Iterator& operator++() {
      groups_->take();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return !groups_->has_value(); }

   private:
    Groups* groups_;
  };

  using Value = V;

  explicit Values(Groups& groups) : groups_(&groups) {}
  Iterator begin() const {
    if (groups_->has_taken()) [[unlikely]]
      throw Error("the values of a key can be walked only once; copy them to walk them again");
    return Iterator(*groups_);
  }
  static std::default_sentinel_t end() { return {}; }
  /// The whole key of the current value, which under `group_by` may differ from the group's first.
  template <class K>
  auto key() const {
    return decode<K>(groups_->pair().key);
  }

 private:
  Groups* groups_;
};

}  // namespace sheaf
