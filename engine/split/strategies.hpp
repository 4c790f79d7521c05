#pragma once

#include <cstdint>

#include "sheaf/plan.hpp"

namespace sheaf {

/// The split size where none is given. It depends on the input alone, and so does the plan.
std::uint64_t default_split_size(std::uint64_t input_bytes);

/// Whether the chosen strategy is a built-in one that can cut directories or mix them in a mapper.
bool may_break_directories(const Options& options);

}  // namespace sheaf
