#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "sheaf/bytes.hpp"
#include "sheaf/writer.hpp"

namespace sheaf::detail {

class PairSource {
 public:
  virtual ~PairSource() = default;
  /// The next pairs in order, which last until the next call. Empty at the end.
  virtual std::span<const Pair> next() = 0;
};

/// How many leading bytes of an encoded key decide its group. Unset: all of them.
using GroupSize = std::function<std::size_t(std::string_view key)>;

/// Equality that is quick to say no for neighbours in sorted order, which differ near their ends.
inline bool same_key(std::string_view left, std::string_view right) {
  if (left.size() != right.size()) return false;
  return left.empty() || (left.back() == right.back() && left == right);
}

/// Walks sorted pairs a group at a time. A group may be longer than memory.
class Groups {
 public:
  Groups(PairSource& source, const GroupSize& group_size)
      : source_(source), group_size_(group_size) {}

  /// Skips what is left of this group. False when there is no other.
  bool next_group() {
    while (has_value()) {
      at_ = group_end_ - 1;
      advance();
    }
    is_in_group_ = false;
    if (at_ == pairs_.size() && !refill()) return false;
    is_in_group_ = true;
    ++count_;
    key_ = pairs_[at_].key;
    if (group_size_) prefix_size_ = group_size_(key_);
    group_end_ = at_ + 1;
    find_group_end();
    if (group_end_ == pairs_.size()) {  // The group may outlast these pairs.
      key_copy_.assign(key_);
      key_ = key_copy_.view();
    }
    return true;
  }

  /// The group's first key, which lasts until the next group.
  std::string_view key() const { return key_; }
  bool has_value() const { return at_ < group_end_; }
  const Pair& pair() const { return pairs_[at_]; }
  void advance() {
    if (++at_ == pairs_.size() && refill()) find_group_end();
  }
  bool is_in_group() const { return is_in_group_; }
  std::uint64_t count() const { return count_; }

 private:
  bool refill() {
    pairs_ = source_.next();
    at_ = group_end_ = 0;
    return !pairs_.empty();
  }

  void find_group_end() {
    const auto belongs = [&](std::string_view key) {
      return group_size_ ? key.starts_with(key_.substr(0, prefix_size_)) : same_key(key, key_);
    };
    while (group_end_ < pairs_.size() && belongs(pairs_[group_end_].key)) ++group_end_;
  }

  PairSource& source_;
  const GroupSize& group_size_;
  std::span<const Pair> pairs_;
  std::size_t at_ = 0;
  std::size_t group_end_ = 0;
  bool is_in_group_ = false;
  std::string_view key_;
  std::size_t prefix_size_ = 0;
  Buffer key_copy_;
  std::uint64_t count_ = 0;
};

}  // namespace sheaf::detail
