#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include "sheaf/options.hpp"

namespace sheaf {

struct ChildResult {
  std::string output;
  std::string failure;  // What it threw, or how it died. Empty if it returned.
  bool is_usage_error = false;
  double cpu_seconds = 0;  // Its own children's too.
  std::uint64_t peak_bytes = 0;
};

/// Calls `body` in a copy of this process, so that static state, memory use and crashes are its
/// own. `body` must not return an empty string. Throws Cancelled, once the child has stopped, if
/// the run is cancelled meanwhile.
ChildResult in_child(const std::function<std::string()>& body, const Options& options);

}  // namespace sheaf
