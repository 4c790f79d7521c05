#pragma once

#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <exception>
#include <vector>

#include "sheaf/options.hpp"

namespace sheaf::cli {

/// Fills items one at a time until `fill` returns false, works on them on all cores, and prints
/// them in order. An item at which `fill` or `work` throws is still printed, as the last. Items are
/// used again, so they keep their memory; where their `input_bytes()` are many, fewer are in
/// flight.
template <class Item, class Fill, class Work, class Print>
void run_in_order(Fill fill, Work work, Print print) {
  struct Slot {
    Item item;
    std::exception_ptr failure;
  };
  constexpr std::size_t most_bytes = std::size_t{32} << 20U;
  const auto cores = usable_cores();
  std::vector<Slot> ring(std::min<std::size_t>(4 * cores, 32));
  tbb::task_arena arena(static_cast<int>(cores));
  std::size_t count = 0;
  std::size_t room = ring.size();
  bool has_ended = false;

  const auto first = [&](tbb::flow_control& control) {
    Slot* const slot = &ring[count % ring.size()];
    try {
      const bool pauses = has_ended || room < ring.size();
      if (!pauses) has_ended = !fill(slot->item);
      if (pauses || has_ended) {
        control.stop();
        return slot;
      }
      room = std::clamp<std::size_t>(most_bytes / (slot->item.input_bytes() + 1), 1, room);
    } catch (...) {
      slot->failure = std::current_exception();
      has_ended = true;
    }
    ++count;
    return slot;
  };
  const auto second = [&](Slot* slot) {
    try {
      work(slot->item);
    } catch (...) {
      slot->failure = std::current_exception();
    }
    return slot;
  };
  const auto third = [&](const Slot* slot) {
    print(slot->item);
    if (slot->failure) std::rethrow_exception(slot->failure);
  };
  using tbb::filter_mode;
  const auto stages = tbb::make_filter<void, Slot*>(filter_mode::serial_in_order, first) &
                      tbb::make_filter<Slot*, Slot*>(filter_mode::parallel, second) &
                      tbb::make_filter<Slot*, void>(filter_mode::serial_in_order, third);
  while (true) {
    arena.execute([&] { tbb::parallel_pipeline(room, stages); });
    if (has_ended) return;
    // The next item may start with bytes that lie in the last, so that one stays.
    std::swap(ring.front(), ring[(count - 1) % ring.size()]);
    ring.resize(room);
    count = 1;
  }
}

}  // namespace sheaf::cli
