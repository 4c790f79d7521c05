#include "shuffle/ranges.hpp"

#include <tbb/parallel_for.h>
#include <tbb/parallel_sort.h>

#include <algorithm>
#include <string>

namespace sheaf::shuffle {
namespace {

constexpr std::uint64_t samples_per_range = 64;

/// In the order of bytes, a prefix of a group's key is a cut between groups too.
std::size_t longest_sample(RecordFormat format) {
  return format.key_order == nullptr ? 512 : 2 * max_record_size;
}

struct KeySample {
  std::string key;
  std::uint64_t weight = 0;
  std::uint64_t rank = 0;  // Under a job's own order.
};

class Sampler {
 public:
  Sampler(RecordFormat format, std::uint64_t spacing, const GroupSize& group_size)
      : format_(format), spacing_(spacing), group_size_(group_size) {}

  std::vector<KeySample> sample(std::span<const Run> runs) const {
    std::vector<std::vector<KeySample>> each(runs.size());
    tbb::parallel_for(std::size_t{0}, runs.size(),
                      [&](std::size_t index) { each[index] = sample(runs[index], index); });
    std::vector<KeySample> all;
    for (std::vector<KeySample>& some : each) std::ranges::move(some, std::back_inserter(all));
    if (format_.key_order != nullptr) {
      std::vector<std::string_view> keys(all.size());
      std::ranges::transform(all, keys.begin(), &KeySample::key);
      for (std::size_t i = 0; const std::uint64_t rank : format_.ranks_by_job(keys))
        all[i++].rank = rank;
    }
    tbb::parallel_sort(all, [](const KeySample& left, const KeySample& right) {
      return std::tie(left.rank, left.key) < std::tie(right.rank, right.key);
    });
    return all;
  }

 private:
  std::vector<KeySample> sample(const Run& run, std::size_t index) const {
    // Each run starts at another phase, or like runs would all give the same quantiles.
    const std::uint64_t phase = (index * 0x9e3779b97f4a7c15U >> 16U) % spacing_;
    const auto steps = [&](std::size_t mark) {
      return (run.marks[mark].weight + phase) / spacing_;
    };
    const std::size_t prefix = format_.key_prefix();
    const std::size_t longest = longest_sample(format_);
    std::vector<KeySample> samples;
    Buffer scratch;
    for (std::size_t mark = 0; mark + 1 < run.marks.size(); ++mark) {
      if (steps(mark + 1) == steps(mark)) continue;
      std::string_view key = run.key_at(mark, group_size_ ? 2 * max_record_size : longest, scratch);
      if (group_size_) key = key.substr(0, prefix + group_size_(key.substr(prefix)));
      samples.push_back(
          {std::string(key.substr(0, longest)), (steps(mark + 1) - steps(mark)) * spacing_});
    }
    return samples;
  }

  RecordFormat format_;
  std::uint64_t spacing_;
  const GroupSize& group_size_;
};

/// Chooses the first key of each range.
class Cutter {
 public:
  Cutter(RecordFormat format, std::uint64_t range_weight, std::uint32_t parts_together)
      : format_(format), range_weight_(range_weight), parts_together_(parts_together) {}

  void cut(std::span<const KeySample> samples) {
    const std::uint32_t most_parts = std::max(parts_together_, format_.parts / 256);
    const std::uint64_t too_heavy = range_weight_ + range_weight_ / 4;
    std::uint64_t gathered = 0;
    for (std::uint32_t part = 0; part < format_.parts; ++part) {
      std::size_t count = 0;
      std::uint64_t weight = 0;
      while (count < samples.size() &&
             RecordFormat::part_of(samples[count].key, format_.part_size) == part) {
        weight += samples[count++].weight;
      }
      if (ranges.empty() || gathered + weight > too_heavy ||
          part - ranges.back().first_part >= most_parts) {
        std::string key(format_.part_size, '\0');
        RecordFormat::put_part(key.data(), key.size(), part);
        keys.push_back(std::move(key));
        ranges.push_back({part, part});
        gathered = 0;
      }
      ranges.back().last_part = part;
      gathered += weight;
      if (weight > too_heavy) cut_inside(samples.first(count), weight);
      samples = samples.subspan(count);
    }
  }

  std::vector<Range> ranges;
  std::vector<std::string> keys;

 private:
  void cut_inside(std::span<const KeySample> samples, std::uint64_t weight) {
    const std::uint64_t each = weight / ((weight + range_weight_ - 1) / range_weight_);
    std::uint64_t gathered = 0;
    for (const KeySample& sample : samples) {
      if (gathered >= each && format_.compare(sample.key, keys.back()) > 0) {
        Range& last = ranges.back();
        last.ends_part = false;
        ranges.push_back({last.first_part, last.first_part, last.index_in_part + 1});
        keys.push_back(sample.key);
        gathered = 0;
      }
      gathered += sample.weight;
    }
  }

  RecordFormat format_;
  std::uint64_t range_weight_;
  std::uint32_t parts_together_;
};

}  // namespace

Ranges::Ranges(std::span<const Run> runs, RecordFormat format, RangeLimits limits,
               const GroupSize& group_size)
    : runs_(runs), starts_(runs.size()) {
  std::size_t longest = 0;
  for (const Run& run : runs)
    longest = std::max(longest, std::min(run.largest_record, longest_sample(format)));
  const auto least_weight = [&](std::size_t bytes_for_each) {
    return weight_of(runs) / (limits.memory / 2 / bytes_for_each + 1);
  };
  const std::uint64_t least_spacing = least_weight(2 * sizeof(KeySample) + longest);
  const std::uint64_t weight = std::max(
      {limits.weight, 4 * least_spacing, least_weight((runs.size() + 1) * sizeof(Position))});

  Cutter cutter(format, weight, limits.parts);
  cutter.cut(Sampler(format, std::max(weight / samples_per_range, least_spacing) + 1, group_size)
                 .sample(runs));
  ranges_ = std::move(cutter.ranges);
  tbb::parallel_for(std::size_t{0}, runs.size(), [&](std::size_t run) {
    starts_[run] = runs[run].lower_bounds(cutter.keys, format);
  });
}

std::vector<RunSlice> Ranges::slices(std::size_t range) const {
  std::vector<RunSlice> slices(runs_.size());
  for (std::size_t i = 0; i < slices.size(); ++i) {
    const bool is_last = range + 1 == ranges_.size();
    slices[i] = {&runs_[i], starts_[i][range], is_last ? runs_[i].end() : starts_[i][range + 1]};
  }
  return slices;
}

}  // namespace sheaf::shuffle
