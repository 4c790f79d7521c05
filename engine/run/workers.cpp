#include "run/workers.hpp"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <optional>

#include "sheaf/error.hpp"

namespace sheaf {

void with_threads(std::size_t threads, const std::function<void()>& body) {
  // The limit is the whole process's, so it is only ever raised.
  std::optional<tbb::global_control> limit;
  if (std::cmp_greater(threads, tbb::info::default_concurrency())) {
    limit.emplace(tbb::global_control::max_allowed_parallelism, threads);
  }
  tbb::task_arena(static_cast<int>(threads)).execute(body);
}

bool is_from_job(const std::exception& error) {
  return dynamic_cast<const Cancelled*>(&error) == nullptr &&
         dynamic_cast<const JobError*>(&error) == nullptr &&
         dynamic_cast<const DataError*>(&error) == nullptr &&
         dynamic_cast<const SystemError*>(&error) == nullptr &&
         dynamic_cast<const std::bad_alloc*>(&error) == nullptr;
}

void Workers::run(const std::function<void(std::uint32_t)>& work) {
  std::atomic<std::uint32_t> started = 0;
  const auto guarded = [&] {
    try {
      // Isolated, so that a worker which waits for help does not start a second one meanwhile.
      tbb::this_task_arena::isolate([&] { work(started++); });
    } catch (...) {
      fail();
    }
  };
  advance(0);
  tbb::task_group group;
  for (std::size_t i = 1; i < count_; ++i) group.run(guarded);
  group.run_and_wait(guarded);
}

void Workers::fail(std::size_t rank) {
  const std::scoped_lock lock(mutex_);
  if (failure_ && rank >= failed_rank_) return;
  failure_ = std::current_exception();
  failed_rank_ = rank;
  failed_ = true;
}

void Workers::throw_if_failed() const {
  stop_if_cancelled();
  if (failure_) std::rethrow_exception(failure_);
}

void Workers::advance(std::uint64_t bytes) {
  using namespace std::chrono_literals;
  done_ += bytes;
  if (!options_.on_progress) return;
  const std::unique_lock lock(progress_mutex_, std::try_to_lock);
  const auto now = std::chrono::steady_clock::now();
  if (!lock || now < next_report_) return;
  next_report_ = now + 50ms;
  options_.on_progress({phase_, done_, total_});
}

void Workers::add(const Counters& counters, std::span<const Span> spans) {
  const std::scoped_lock lock(mutex_);
  counters_.add(counters);
  spans_.insert(spans_.end(), spans.begin(), spans.end());
}

void Workers::add_to(Result& result) const {
  result.counters.add(counters_);
  result.spans.insert(result.spans.end(), spans_.begin(), spans_.end());
}

}  // namespace sheaf
