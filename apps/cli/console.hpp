#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "sheaf/bytes.hpp"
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
  /// Sends the run's warnings and progress here.
  void attach(Options& options);

  bool is_verbose() const { return verbose_; }
  void detail(std::string_view message);
  void note(std::string_view message);
  void warn(std::string_view message);
  void error(std::string_view message);
  /// One line in the place of the progress bar.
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
};

/// Standard output, buffered. What was added before a failure is still written.
class Printer {
 public:
  explicit Printer(FileSystem& files) : file_(files.create("-")) {}
  Printer(const Printer&) = delete;
  Printer& operator=(const Printer&) = delete;
  ~Printer();

  /// For the next line; end_line() keeps it.
  Buffer& line() { return pending_; }
  void end_line();
  void print(std::string_view text);
  void print_line(std::string_view text) {
    pending_.append(text);
    end_line();
  }
  void flush();

 private:
  std::unique_ptr<File> file_;
  Buffer pending_;
  std::size_t whole_ = 0;  // The bytes of pending_ that are finished lines.
  std::uint64_t written_ = 0;
};

/// Such as "1.5 GiB".
std::string human_size(std::uint64_t bytes);
/// Such as "1 file" or "12,000 files".
std::string counted(std::uint64_t count, std::string_view noun);
/// Control characters in a file's name must not reach the terminal.
std::string printable(std::string_view text);

}  // namespace sheaf::cli
