#include "prepare/budget.hpp"

#include <thread>

#include "prepare/memory_pool.hpp"
#include "support/support.hpp"

namespace {

using namespace sheaf;

Budget budget_of(std::size_t memory, std::size_t threads) {
  Options options;
  options.memory = memory;
  options.threads = threads;
  return Budget(options);
}

/// Runs that weigh so much each, of which only the sizes are real.
std::vector<shuffle::Run> runs_of(std::size_t count, std::uint64_t weight, std::size_t largest,
                                  File* file) {
  return {count, {{file}, {{{weight, 1}, weight}}, largest}};
}

TEST_CASE("what is shared out never passes the budget") {
  support::Random random(1);
  for (int i = 0; i < 5000; ++i) {
    const std::size_t memory = (4 + random.below(4)) * mib << random.below(16);
    const std::size_t threads = 1 + random.below(std::size_t{1} << random.below(11));
    const auto some = [&](std::size_t most) { return random.one_in(2) ? 0 : random.below(most); };
    const Allocation::Needs needs{random.one_in(2), some(memory - 3 * mib), some(6 * mib),
                                  some(6 * mib)};
    INFO(memory, " bytes, ", threads, " threads");

    const Allocation given(budget_of(memory, threads), needs);
    REQUIRE(std::min(given.map_workers, given.reduce_workers) >= 1);
    REQUIRE(std::max(given.map_workers, given.reduce_workers) <= threads);
    const std::size_t mapping =
        given.map_workers *
        (3 * given.run_bytes + (needs.folds ? given.table_bytes : 0) + needs.map_bytes);
    const std::size_t reducing =
        given.reduce_workers * (3 * given.run_bytes + 4 * given.chunk_bytes + needs.reduce_bytes);
    REQUIRE(needs.reserved + given.store_bytes + given.pool_bytes + std::max(mapping, reducing) <=
            memory + 20 * mib);
  }
}

TEST_CASE("more threads leave map output its memory, and get their ranges") {
  for (const std::size_t threads : {2U, 16U, 128U}) {
    const Allocation given(budget_of(8 * gib, threads), {});
    CHECK(given.map_workers == threads);
    CHECK(given.store_bytes > 4 * gib);
    CHECK(given.range_limits(runs_of(threads, 2 * mib, 100, nullptr)).weight <= mib / 2);
  }
}

TEST_CASE("a large plan or long records leave room for fewer workers") {
  const Budget budget = budget_of(128 * mib, 16);
  const Allocation given(budget, {});
  CHECK(Allocation(budget, {.reserved = 96 * mib}).map_workers == 4);

  MemoryFileSystem files;
  const std::unique_ptr<File> spill = files.create_temporary(".");
  CHECK(given.merge_limits(runs_of(300, mib, 100, spill.get()), 0).workers == 16);
  const shuffle::MergeLimits limits = given.merge_limits(runs_of(300, mib, mib, spill.get()), 0);
  CHECK(limits.workers * limits.fan_in * mib <= 128 * mib - given.store_bytes);
}

TEST_CASE("the pool lets only one lease pass its size, and all get their turn") {
  constexpr std::size_t size = 100;
  constexpr std::size_t largest = 150;
  MemoryPool pool(size);
  std::atomic<std::size_t> held = 0;
  std::atomic<bool> was_exceeded = false;
  {
    std::vector<std::jthread> threads;
    threads.reserve(8);
    for (std::uint64_t seed = 0; seed < 8; ++seed) {
      threads.emplace_back([&, seed] {
        support::Random random(seed);
        for (int i = 0; i < 200; ++i) {
          MemoryPool::Lease lease(pool);
          std::size_t own = 0;
          for (int growth = 0; growth < 3; ++growth) {
            const std::size_t more = random.below(largest / 3);
            lease.grow_to(own += more, [] {});
            if (held.fetch_add(more) + more > size + largest) was_exceeded = true;
            std::this_thread::yield();
          }
          held -= own;
        }
      });
    }
  }
  CHECK_FALSE(was_exceeded);

  MemoryPool::Lease first(pool);
  MemoryPool::Lease second(pool);
  first.grow_to(largest, [] {});
  CHECK_THROWS_AS(second.grow_to(1, [] { throw Cancelled(); }), Cancelled);
}

}  // namespace
