#include "cli/signals.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <ctime>
#include <initializer_list>

namespace sheaf::cli {
namespace {

// A signal handler can reach nothing else.
std::atomic<bool> deferred = false;
std::atomic<bool> interrupted = false;
std::atomic<std::int64_t> first_at = 0;  // In milliseconds.

extern "C" void on_interrupt(int /*signal*/) {
  timespec time{};
  ::clock_gettime(CLOCK_MONOTONIC, &time);
  const std::int64_t now = 1000 * time.tv_sec + time.tv_nsec / 1'000'000;
  std::int64_t first = 0;
  // timeout(1) signals the process and then its group, which is one request.
  const bool insists = !first_at.compare_exchange_strong(first, now) && now - first >= 1000;
  if (!deferred || insists) ::_exit(interrupted_status);
  interrupted = true;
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
