#pragma once

#include "cli/jar_settings.hpp"
#include "process/spawn.hpp"

namespace sheaf::cli {

/// The command that starts the adapter's launcher, up to that class's own arguments. Throws if the
/// adapter or Hadoop cannot be found.
process::Command jvm_command(const JarSettings& settings, const Options& options);

}  // namespace sheaf::cli
