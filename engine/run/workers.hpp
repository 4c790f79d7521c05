#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <limits>
#include <mutex>

#include "sheaf/run.hpp"

namespace sheaf {

/// Calls `body` inside a TBB arena of exactly `threads` threads, even beyond the core count.
void with_threads(std::size_t threads, const std::function<void()>& body);

/// Whether an exception that passed through a job's code has yet to say where it happened.
bool is_from_job(const std::exception& error);

/// What the workers of one phase share: its failure, its counters and its progress.
class Workers {
 public:
  static constexpr std::size_t last_rank = std::numeric_limits<std::size_t>::max();

  Workers(const Options& options, std::size_t count, Progress::Phase phase, std::uint64_t total)
      : options_(options), count_(count), phase_(phase), total_(total) {}

  /// Runs `work` once on each thread, with its number, and keeps what it throws.
  void run(const std::function<void(std::uint32_t)>& work);
  /// Throws the failure of lowest rank, if there was any.
  void throw_if_failed() const;

  /// Keeps the exception being handled.
  void fail(std::size_t rank = last_rank);
  bool failed() const { return failed_.load(std::memory_order_relaxed); }
  std::size_t failed_rank() const { return failed_rank_; }
  /// For a request from outside the run.
  void stop_if_cancelled() const { options_.stop_if_cancelled(); }

  /// The same, and also after a failure.
  void stop_if_failed() const {
    stop_if_cancelled();
    if (failed()) throw Cancelled();
  }

  /// Notes that bytes were done, and now and then tells on_progress.
  void advance(std::uint64_t bytes);

  void add(const Counters& counters, std::span<const Span> spans = {});
  /// Once the workers are done.
  void add_to(Result& result) const;

 private:
  const Options& options_;
  std::size_t count_;
  Progress::Phase phase_;
  std::uint64_t total_;

  std::atomic<bool> failed_ = false;
  std::atomic<std::size_t> failed_rank_ = last_rank;
  std::mutex mutex_;
  std::exception_ptr failure_;
  Counters counters_;
  std::vector<Span> spans_;

  alignas(64) std::atomic<std::uint64_t> done_ = 0;
  std::mutex progress_mutex_;
  std::chrono::steady_clock::time_point next_report_;
};

}  // namespace sheaf
