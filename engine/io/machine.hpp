#pragma once

#include "sheaf/options.hpp"

namespace sheaf {

/// --memory, or else half of what the machine or its cgroup allows.
std::size_t memory_budget(const Options& options);

}  // namespace sheaf
