#include "run/reduce_phase.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "run/part_writer.hpp"
#include "run/sorted_pairs.hpp"
#include "run/workers.hpp"

namespace sheaf {
namespace {

/// Consecutive ranges that one worker reduces: one range, or all those of a part whose reducer
/// has state.
struct Unit {
  std::size_t first_range = 0;
  std::size_t end_range = 0;
  std::uint32_t first_part = 0;
  std::uint32_t last_part = 0;
  Turn turn;
};

std::vector<Unit> make_units(const std::vector<shuffle::Range>& ranges, bool in_pieces) {
  std::vector<Unit> units;
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    const shuffle::Range& range = ranges[i];
    if (in_pieces || range.index_in_part == 0) {
      units.push_back(
          {i, i, range.first_part, range.last_part, {range.first_part, range.index_in_part}});
    }
    units.back().end_range = i + 1;
    units.back().turn.is_last = range.ends_part;
  }
  return units;
}

/// A stream is one part to its writer, and each unit is a turn of it.
void join_into_stream(std::vector<Unit>& units) {
  for (std::uint32_t i = 0; i < units.size(); ++i) units[i].turn = {0, i, i + 1 == units.size()};
}

/// The kernel lets one thread write to a file at a time, so neighbours in the order of work are of
/// different parts. Only so many, for each open part holds descriptors.
void interleave_parts(std::vector<Unit>& units, std::size_t threads) {
  const std::size_t width = std::min<std::size_t>(threads, 8);
  std::ranges::stable_sort(units, {}, [&](const Unit& unit) {
    return std::pair(unit.first_part / width, unit.turn.number);
  });
}

/// The key of a group, for a message.
class KeyText final : public Visitor {
 public:
  void field(const Field& field) override {
    if (!text.empty()) text += ", ";
    if (field.is_null()) {
      text += "null";
    } else if (field.is_real()) {
      text += fmt::to_string(field.real);
    } else {
      text += field.form < Field::Form::text ? fmt::to_string(field.integer) : excerpt(field.bytes);
    }
  }
  void begin(Group /*group*/) override {}
  void name(std::string_view /*name*/) override {}
  void end() override {}

  std::string text;
};

class ReducePhase {
 public:
  explicit ReducePhase(const Reduction& reduction)
      : reduction_(reduction),
        job_(reduction.planned.job()),
        group_size_(group_size_of(job_)),
        units_(make_units(reduction.ranges.all(), job_.reduces_in_pieces)),
        parts_(reduction.writer, reduction.destination, is_map_only() ? 'm' : 'r'),
        workers_(reduction.planned.options(), reduction.budget.threads, Progress::Phase::reduce,
                 reduction.weight) {
    if (reduction.destination.is_stream()) {
      join_into_stream(units_);
    } else {
      interleave_parts(units_, reduction.budget.threads);
    }
  }

  Counters run() {
    workers_.run([this] {
      try {
        work();
      } catch (...) {
        workers_.fail();
        parts_.abandon();
      }
    });
    workers_.throw_if_failed();
    return workers_.counters();
  }

 private:
  bool is_map_only() const { return reduction_.planned.options().reducers == 0; }

  void work() {
    const std::size_t limit = 2 * reduction_.budget.run_bytes;
    std::uint64_t unreported = 0;
    SortedPairs pairs({reduction_.ranges, reduction_.format, limit, spares_},
                      [&](std::uint64_t weight) {
                        workers_.stop_if_cancelled();
                        if (workers_.failed()) throw Cancelled();
                        if ((unreported += weight) >= mib)
                          workers_.advance(std::exchange(unreported, 0));
                      });
    PartWriter writer(parts_, std::min(limit, 32 * mib));
    detail::TaskState task;
    const bool is_stream = reduction_.destination.is_stream();

    for (std::size_t next = 0; (next = next_unit_++) < units_.size();) {
      const Unit& unit = units_[next];
      pairs.open(unit.first_range, unit.end_range);
      for (std::uint32_t part = unit.first_part; part <= unit.last_part; ++part) {
        writer.begin(is_stream ? unit.turn : Turn{part, unit.turn.number, unit.turn.is_last});
        pairs.select(part);
        task.index = part;
        const std::uint64_t groups =
            job_.reduce ? reduce(pairs, writer, task) : copy(pairs, writer);
        if (!is_map_only())
          task.counters.add(counter::reduce_groups, static_cast<std::int64_t>(groups));
        if (!is_stream || part == unit.last_part) writer.end();
      }
    }
    pairs.retire();
    const auto written = static_cast<std::int64_t>(writer.records());
    task.counters.add(counter::written, written);
    if (!is_map_only()) task.counters.add(counter::reduce_output, written);
    workers_.add(task.counters);
  }

  /// Both return the number of groups.
  std::uint64_t reduce(SortedPairs& pairs, PartWriter& writer, detail::TaskState& task) const {
    detail::Groups groups(pairs, group_size_);
    try {
      job_.reduce(task, groups, writer);
    } catch (const std::exception& error) {
      if (!is_from_job(error)) throw;
      KeyText key;
      if (groups.is_in_group()) describe(job_.map_key, groups.key(), key);
      std::throw_with_nested(Error(key.text.empty()
                                       ? fmt::format("reducer {}: {}", task.index, error.what())
                                       : fmt::format("key {}: {}", key.text, error.what())));
    }
    return groups.count();
  }

  static std::uint64_t copy(SortedPairs& source, PartWriter& writer) {
    std::uint64_t groups = 0;
    Buffer last_key;
    for (auto pairs = source.next(); !pairs.empty(); pairs = source.next()) {
      if (groups == 0 || pairs.front().key != last_key.view()) ++groups;
      for (std::size_t i = 1; i < pairs.size(); ++i) {
        groups += detail::same_key(pairs[i - 1].key, pairs[i].key) ? 0U : 1U;
      }
      last_key.assign(pairs.back().key);
      writer.write(pairs);
    }
    return groups;
  }

  const Reduction& reduction_;
  const detail::PreparedJob& job_;
  detail::GroupSize group_size_;
  std::vector<Unit> units_;
  Parts parts_;
  shuffle::Spares<shuffle::Merger> spares_;
  Workers workers_;
  std::atomic<std::size_t> next_unit_ = 0;
};

}  // namespace

detail::GroupSize group_size_of(const detail::PreparedJob& job) {
  if (job.group_by == 0) return nullptr;
  if (job.map_key.kind != Kind::tuple || job.group_by > job.map_key.parts.size()) {
    throw UsageError(
        fmt::format("group_by = {} needs a key with at least as many fields", job.group_by));
  }
  return [&job](std::string_view key) { return tuple_prefix_size(job.map_key, job.group_by, key); };
}

Counters run_reduce_phase(const Reduction& reduction) { return ReducePhase(reduction).run(); }

}  // namespace sheaf
