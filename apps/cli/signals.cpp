#include "cli/signals.hpp"

#include <unistd.h>

#include <csignal>
#include <initializer_list>

namespace sheaf::cli {
namespace {

// A signal handler can reach nothing else.
std::atomic<bool> deferred = false;
std::atomic<bool> interrupted = false;

extern "C" void on_interrupt(int /*signal*/) {
  if (!deferred || interrupted.exchange(true)) ::_exit(interrupted_status);
}

void set_action(int signal, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  ::sigaction(signal, &action, nullptr);
}

}  // namespace

void handle_signals() {
  for (const int signal : {SIGINT, SIGTERM}) set_action(signal, on_interrupt);
  struct sigaction hang_up{};
  ::sigaction(SIGHUP, nullptr, &hang_up);
  if (hang_up.sa_handler != SIG_IGN) set_action(SIGHUP, on_interrupt);  // nohup ignores it.
  for (const int signal : {SIGPIPE, SIGXFSZ}) set_action(signal, SIG_IGN);
}

const std::atomic<bool>& defer_interrupts() {
  deferred = true;
  return interrupted;
}

}  // namespace sheaf::cli
