#include "run/last_combine.hpp"

#include <bit>

#include "run/keys.hpp"
#include "run/sorted_pairs.hpp"
#include "run/workers.hpp"

namespace sheaf {

std::vector<shuffle::Run> run_last_combine(const StageContext& context,
                                           const shuffle::Ranges& ranges,
                                           shuffle::RecordFormat format) {
  const detail::PreparedJob& job = context.planned.job();
  const detail::GroupSize group_size = group_size_of(job);
  const auto sequence_shift = 64 - static_cast<unsigned>(std::bit_width(ranges.all().size()));

  shuffle::MapOutput output(format, context.store, context.budget.run_bytes);
  output.rules.partitioner = partitioner_of(job);
  shuffle::Spares<shuffle::Merger> no_spares;
  Workers workers(context.planned.options(), context.shares.map_workers, Progress::Phase::map, 0);
  std::atomic<std::size_t> next_range = 0;

  workers.run([&](std::uint32_t /*number*/) {
    detail::TaskState task;
    task.stop_if_cancelled = [&] {
      workers.stop_if_cancelled();
      if (workers.failed()) throw Cancelled();
    };
    SortedPairs pairs({ranges, format, 2 * context.budget.run_bytes, no_spares},
                      [&](std::uint64_t /*weight*/) { task.stop_if_cancelled(); });
    shuffle::RunBuilder builder(output, false);

    for (std::size_t next = 0; (next = next_range++) < ranges.all().size();) {
      const shuffle::Range& range = ranges.all()[next];
      pairs.open(next, next + 1);
      builder.aim(std::uint64_t{next} << sequence_shift, 0);
      for (std::uint32_t part = range.first_part; part <= range.last_part; ++part) {
        pairs.select(part);
        detail::Groups groups(pairs, group_size);
        reduce_groups(job, job.last_combine, task, groups, builder);
      }
    }
    builder.finish();
    workers.add(task.counters);
  });

  std::vector<shuffle::Run> runs = output.finish();
  workers.throw_if_failed();
  workers.add_to(context.result);
  return runs;
}

}  // namespace sheaf
