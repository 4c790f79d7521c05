#pragma once

#include "run/map_runner.hpp"

namespace sheaf {

/// Options::cache. It trims the directory when it is destroyed.
std::unique_ptr<MapWrapper> open_cache(const Job& job, const Options& options);

}  // namespace sheaf
