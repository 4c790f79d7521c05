#include "check/variation.hpp"

#include <algorithm>
#include <random>

namespace sheaf {
namespace {

/// Copies of all the pairs that a reducer would have been given.
class HeldPairs final : public PairSource {
 public:
  explicit HeldPairs(Groups& groups) : group_size_(groups.group_size()) {
    bytes_.allocate(1);  // So that an empty key lies in a Buffer too.
    while (groups.next_group()) {
      for (; groups.has_value(); groups.advance())
        all.push_back({bytes_.copy(groups.pair().key), bytes_.copy(groups.pair().value)});
    }
  }

  void pass(std::span<const Pair> pairs, const Reduce& reduce, TaskState& task, Collector& output) {
    rest_ = pairs;
    Groups groups(*this, group_size_);
    reduce(task, groups, output);
  }

  std::vector<Pair> all;

 private:
  std::span<const Pair> next() override { return std::exchange(rest_, {}); }

  const GroupSize& group_size_;
  Arena bytes_;
  std::span<const Pair> rest_;
};

Reduce in_stretches(Reduce combine, std::size_t size) {
  return [combine = std::move(combine), size](TaskState& task, Groups& groups, Collector& output) {
    HeldPairs pairs(groups);
    for (std::span rest = pairs.all; !rest.empty();
         rest = rest.subspan(std::min(size, rest.size())))
      pairs.pass(rest.first(std::min(size, rest.size())), combine, task, output);
  };
}

/// The inputs of a join keep their order, which reducers may rely on, so there each value ends in
/// the number of its input.
Reduce in_other_order(Reduce reduce, std::uint64_t order, bool is_tagged,
                      const std::shared_ptr<const KeyOrder>& keys) {
  return [=, reduce = std::move(reduce)](TaskState& task, Groups& groups, Collector& output) {
    HeldPairs pairs(groups);
    std::mt19937_64 random(order);
    for (auto first = pairs.all.begin(), end = first; first != pairs.all.end(); first = end) {
      end = std::find_if(first, pairs.all.end(), [&](const Pair& pair) {
        const bool is_other_key =
            pair.key != first->key && (!keys || keys->compare(pair.key, first->key) != 0);
        return is_other_key || (is_tagged && pair.value.back() != first->value.back());
      });
      order == 1 ? std::reverse(first, end) : std::shuffle(first, end, random);
    }
    for (Pair& pair : pairs.all) pair.value.remove_suffix(is_tagged ? 1 : 0);
    pairs.pass(pairs.all, reduce, task, output);
  };
}

class TaggingWorker final : public MapWorker, Collector {
 public:
  TaggingWorker(std::unique_ptr<MapWorker> worker, char tag)
      : worker_(std::move(worker)), tag_(tag) {}

  void map(TaskState& task, BatchSource& batches, Collector& output) override {
    output_ = &output;
    worker_->map(task, batches, *this);
  }
  std::uint64_t flush(Collector& output) override {
    output_ = &output;
    return worker_->flush(*this);
  }

 private:
  void add(std::string_view key, std::string_view value) override {
    output_->add(key, std::string(value) + tag_);
  }

  std::unique_ptr<MapWorker> worker_;
  char tag_;
  Collector* output_ = nullptr;
};

class VariedProgram final : public Program {
 public:
  VariedProgram(std::shared_ptr<const Program> program, Variation variation,
                std::optional<char> tag)
      : program_(std::move(program)), variation_(variation), tag_(tag) {}

  std::unique_ptr<Program> clone() const override { return std::make_unique<VariedProgram>(*this); }
  std::string input_name() const override { return program_->input_name(); }

  PreparedJob prepare(Setup& setup) const override {
    PreparedJob job = program_->prepare(setup);
    const auto [every, order] = variation_;
    const bool is_tagged = tag_ && order > 0 && setup.options().reducers > 0;
    job.map_worker = [make = job.map_worker, this,
                      is_tagged](FoldLimits limits) -> std::unique_ptr<MapWorker> {
      std::unique_ptr<MapWorker> worker = make({limits.memory, variation_.combine_every});
      return is_tagged ? std::make_unique<TaggingWorker>(std::move(worker), *tag_)
                       : std::move(worker);
    };

    if (every == 1 || order > 0) job.combine = nullptr;
    if (job.combine && every > 0) job.combine = in_stretches(job.combine, every);
    for (Reduce* first : {job.last_combine ? &job.last_combine : &job.reduce, &job.finish_fold}) {
      if (*first && order > 0) *first = in_other_order(*first, order, is_tagged, job.key_order);
    }
    return job;
  }

 private:
  std::shared_ptr<const Program> program_;
  Variation variation_;
  std::optional<char> tag_;
};

}  // namespace

Job varied(Job job, const Variation& variation) {
  for (Step& step : job.steps) {
    for (char input = 0; std::unique_ptr<Program> & program : step.programs) {
      program = std::make_unique<VariedProgram>(
          std::move(program), variation,
          step.programs.size() > 1 ? std::optional(input++) : std::nullopt);
    }
  }
  return job;
}

}  // namespace sheaf
