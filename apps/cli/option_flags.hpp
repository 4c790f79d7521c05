#pragma once

// The flags that set Options, in the groups that commands take them.

#include "sheaf/check.hpp"
#include "sheaf/flags.hpp"
#include "sheaf/registry.hpp"

namespace sheaf::cli {

/// What stands between the commas.
std::vector<std::string> items_of(const std::string& list);

void add_listing_flags(Flags& flags, Options& options);
void add_split_flags(Flags& flags, Options& options, const Registry& registry);
void add_unit_flags(Flags& flags, Options& options);
void add_setting_flags(Flags& flags, Options& options, std::span<const Setting> settings);
void add_reader_flags(Flags& flags, Options& options, const Registry& registry);
void add_commit_flags(Flags& flags, Options& options);
void add_sync_flag(Flags& flags, Options& options);
void add_reshaping_flags(Flags& flags, Options& options, const Registry& registry);
void add_output_flags(Flags& flags, Options& options, const Registry& registry);
void add_report_flag(Flags& flags, Options& options, std::string& path);
void add_cache_flags(Flags& flags, Options& options);
void add_check_flags(Flags& flags, CheckOptions& how);
void add_resource_flags(Flags& flags, Options& options);

}  // namespace sheaf::cli
