#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "sheaf/flags.hpp"
#include "sheaf/options.hpp"

namespace spdlog {
class logger;  // NOLINT(*-naming): spdlog's
}

namespace sheaf::cli {

/// Standard error: messages, and on a terminal a progress bar below them. Threads may use it at
/// once.
class Console {
 public:
  explicit Console(const std::string& program);

  void add_flags(Flags& flags);
  /// Sends the run's warnings and progress here. `prints` says that the results go to standard
  /// output.
  void attach(Options& options, bool prints);

  bool is_verbose() const { return verbose_; }
  void detail(std::string_view message);
  void note(std::string_view message);
  void warn(std::string_view message);
  void error(std::string_view message);
  /// One line in the place of the progress bar. A log file gets one every few seconds.
  void show_status(std::string_view text);
  void clear_progress();

 private:
  using Clock = std::chrono::steady_clock;

  void show(const Progress& progress);

  std::shared_ptr<spdlog::logger> log_;
  bool quiet_ = false;
  bool verbose_ = false;

  std::mutex mutex_;
  bool bar_is_shown_ = false;
  Clock::time_point started_ = Clock::now();
  Clock::time_point phase_started_ = started_;
  Clock::time_point status_logged_ = started_;
};

}  // namespace sheaf::cli
