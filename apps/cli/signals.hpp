#pragma once

#include <atomic>

namespace sheaf::cli {

inline constexpr int interrupted_status = 130;

/// From now on SIGINT, SIGTERM and SIGHUP end the process at once with that status, and a closed
/// pipe or a file-size limit is an error in place of a signal.
void handle_signals();

/// For a command that has something to clean up: the first such signal only sets the flag that is
/// returned. One that comes a second or more later still ends the process.
const std::atomic<bool>& defer_interrupts();

}  // namespace sheaf::cli
