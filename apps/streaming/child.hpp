#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "process/supervisor.hpp"
#include "sheaf/bytes.hpp"
#include "sheaf/task.hpp"
#include "streaming/feed_log.hpp"

namespace sheaf::streaming {

/// How the children of a job are treated.
struct ChildRules {
  double timeout = 0;  // Seconds; 0 for none.
  bool exit_status_counts = true;
  std::size_t longest_line = max_record_size;
  std::string reporter_prefix = "reporter:";
  std::function<void(const std::string&)> log;
  /// Told once a traced child has finished, if it did something that its facts do not cover.
  std::function<void(const Task&, const std::string&)> on_blind_spot;
};

/// One process with its three streams. One thread serves all of them, and never blocks on one
/// while another has something to say, so no order of reading and writing can deadlock.
class Child {
 public:
  /// Takes output that ends at a line's end, or the rest of it when the child is done. It throws
  /// Malformed for what the child should not have printed.
  using OnOutput = std::function<void(std::string_view text, bool is_last)>;

  static constexpr std::size_t buffer_bytes = 512 * kib;  // For its three streams together.

  /// `title` names it in messages. The rules must outlive it.
  /// `start` starts the process on the streams that it is given.
  Child(std::string title, const std::function<process::Process(const process::Streams&)>& start,
        const ChildRules& rules, Task task, OnOutput on_output);

  /// For its standard input. Call send_if_full() after adding to it.
  Buffer& input() { return input_; }
  void send_if_full() {
    if (input_.size() >= 128 * kib) send();
  }
  /// Sends the rest, and waits for it. Throws unless it succeeded.
  void finish();
  /// The lines that have been added to input().
  std::uint64_t lines_fed();

  /// A mapper's. Its failure then says where in the input it was.
  std::optional<FeedLog> feed_log;

 private:
  using Clock = std::chrono::steady_clock;

  void send();
  void serve(bool wants_to_write);
  bool drain(process::Descriptor& from, Buffer& into);
  void take_output(bool is_last);
  void take_errors(bool is_last);
  void take_error_line(std::string_view line);
  void log_errors(std::size_t kept);
  std::string describe_last_input();
  void reap();
  void check_time();
  [[noreturn]] void fail(const std::string& what);

  std::string title_;
  const ChildRules& rules_;
  Task task_;
  OnOutput on_output_;

  // Its reading end stays open here too, so that writing can never raise SIGPIPE.
  process::Pipe to_child_;
  process::Pipe from_child_;
  process::Pipe errors_of_child_;
  process::Process process_;  // After the pipes, so that it dies before they close.

  // Time counts only while sheaf attends to the child, and not while it is paused or busy.
  Clock::time_point last_served_ = Clock::now();
  Clock::duration running_{};
  Clock::duration lingering_{};  // Since it exited.
  bool is_trickling_ = false;

  Buffer input_;
  std::size_t counted_ = 0;  // The bytes of input_ that the next two cover.
  std::uint64_t lines_fed_ = 0;
  std::uint64_t bytes_fed_ = 0;
  std::size_t written_ = 0;  // The bytes of input_ that are in the pipe already.
  Buffer output_;
  std::size_t searched_ = 0;  // The bytes of output_ that are known to hold no line end.
  Buffer errors_;
  /// Its last lines wait a moment before they are logged. If it fails meanwhile, only the message
  /// shows them, so a traceback is printed once.
  std::deque<std::string> last_errors_;
  std::size_t unlogged_ = 0;
  Clock::time_point unlogged_since_;
};

}  // namespace sheaf::streaming
