#pragma once

#include "process/file_facts.hpp"
#include "process/spawn.hpp"

namespace sheaf::process {

/// Makes this process the tracer of a command and of all that it starts, which die with it. It
/// reports on `channel` what their output may depend on, and how the command ends.
[[noreturn]] void trace(const Command& command, const Streams& streams, const FileFacts& facts,
                        int channel);

}  // namespace sheaf::process
