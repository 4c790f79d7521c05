#pragma once

// What `bench` and `jar --bench` have in common.

#include "cli/console.hpp"
#include "sheaf/bench.hpp"

namespace sheaf::cli {

void add_bench_flags(Flags& flags, CompareOptions& how);

/// Shows each step on the console meanwhile.
Comparison compare_and_show(const Job& job, const Options& options, const Registry& registry,
                            CompareOptions how, Console& console);

std::string comparison_json(const std::string& job, const Comparison& comparison);
std::string comparison_text(const Comparison& comparison, const Options& options);

}  // namespace sheaf::cli
