#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "sheaf/encoding.hpp"
#include "sheaf/writer.hpp"

namespace sheaf {

class PairStore;

/// The pairs that a job wrote, for the program itself or for another job to read. A large set is
/// kept in a temporary file. It never changes, and copies share it.
class PairSet {
 public:
  PairSet() = default;
  explicit PairSet(std::shared_ptr<const PairStore> store) : store_(std::move(store)) {}

  template <class K, class V>
  static PairSet of(const std::vector<std::pair<K, V>>& pairs) {
    Arena bytes;
    Buffer scratch;
    std::vector<Pair> encoded;
    encoded.reserve(pairs.size());
    for (const auto& [key, value] : pairs) {
      const std::string_view kept_key = bytes.copy(encode<K>(key, scratch));
      encoded.push_back({kept_key, bytes.copy(encode<V>(value, scratch))});
    }
    return of_encoded(Encoding<K>::type(), Encoding<V>::type(), encoded);
  }

  /// Part by part, in order. Throws UsageError if they are of other types.
  template <class K, class V>
  std::vector<std::pair<K, V>> as() const {
    require_types(Encoding<K>::type(), Encoding<V>::type());
    std::vector<std::pair<K, V>> pairs;
    for_each([&](const std::string& /*part*/, const Pair& pair) {
      pairs.emplace_back(K(decode<K>(pair.key)), V(decode<V>(pair.value)));
    });
    return pairs;
  }

  /// `part` is a name such as part-r-00000.
  void for_each(const std::function<void(const std::string& part, const Pair& pair)>& visit) const;
  /// Each pair as "key -> value", for people.
  std::vector<std::string> lines() const;

  /// Null where nothing was kept.
  const PairStore* store() const { return store_.get(); }
  void require_types(const Type& key, const Type& value) const;

 private:
  static PairSet of_encoded(const Type& key, const Type& value, const std::vector<Pair>& pairs);

  std::shared_ptr<const PairStore> store_;
};

}  // namespace sheaf
