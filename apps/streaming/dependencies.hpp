#pragma once

#include <string_view>

#include "sheaf/setup.hpp"

namespace sheaf::streaming {

/// Tells a cache of what a shell command names: files, programs on PATH and environment variables.
void add_dependencies(std::string_view command, Setup& setup);

}  // namespace sheaf::streaming
