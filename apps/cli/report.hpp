#pragma once

#include <string>

#include "sheaf/bench.hpp"

namespace sheaf::cli {

/// One run and, if there is one, the comparison that it comes from.
std::string report_json(const std::string& job, const std::string& strategy, const Profile& profile,
                        const Comparison* comparison);

/// As it is for a path that ends in .json, and otherwise inside a page that draws it.
void write_report(const std::string& path, const std::string& json, FileSystem& files);

}  // namespace sheaf::cli
