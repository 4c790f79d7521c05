#pragma once

#include <string_view>

namespace sheaf::detail {

/// Where encoded pairs go: the shuffle after map, a writer after reduce. Belongs to one thread.
class Collector {
 public:
  virtual ~Collector() = default;
  /// Copies both.
  virtual void add(std::string_view key, std::string_view value) = 0;
};

}  // namespace sheaf::detail
