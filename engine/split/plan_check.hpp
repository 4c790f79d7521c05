#pragma once

#include <functional>

#include "sheaf/plan.hpp"

namespace sheaf {

/// Throws unless each directory and entry is listed once, each byte is in exactly one task, and
/// only files that can be cut are cut.
void check_coverage(const Plan& plan, const std::function<bool(const Slice&)>& can_cut);

/// Throws unless each unit goes whole and in order to a mapper that sees no other.
void check_whole_units(const Plan& plan);

}  // namespace sheaf
