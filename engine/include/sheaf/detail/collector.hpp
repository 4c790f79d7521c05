#pragma once

#include <cstddef>
#include <string_view>

namespace sheaf::detail {

/// Where encoded pairs go: the shuffle after map, a writer after reduce. Belongs to one thread.
class Collector {
 public:
  virtual ~Collector() = default;
  /// Copies both.
  virtual void add(std::string_view key, std::string_view value) = 0;
};

struct FoldLimits {
  std::size_t memory = 0;
  std::size_t emits = 0;  // After so many the table is emptied; 0 for no limit.
};

}  // namespace sheaf::detail
