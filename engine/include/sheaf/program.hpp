// A job with its types erased, which takes batches of records and gives encoded pairs. It is all
// that the engine sees of any job: sheaf/job.hpp and each other language build on it.
#pragma once

#include "sheaf/flags.hpp"
#include "sheaf/groups.hpp"
#include "sheaf/key_order.hpp"
#include "sheaf/setup.hpp"
#include "sheaf/task.hpp"

namespace sheaf {

/// Where encoded pairs go: to the shuffle or to a writer. Belongs to one thread.
class Collector {
 public:
  virtual ~Collector() = default;
  /// Copies both.
  virtual void add(std::string_view key, std::string_view value) = 0;
  /// For a job that `combines_in_task`: runs the combiner over the pairs that it has not yet seen.
  virtual void combine_now() {}
};

class BatchSource {
 public:
  virtual ~BatchSource() = default;
  /// Lasts until the next call. Null at the end.
  virtual const Batch* next() = 0;
};

/// The map side of one worker. It lives across that worker's tasks.
class MapWorker {
 public:
  virtual ~MapWorker() = default;
  /// Runs a fresh mapper over all of the batches, and keeps the task's `file` and `record` current.
  virtual void map(TaskState& task, BatchSource& batches, Collector& output) = 0;
  /// Passes on what a fold holds, and returns the number of emits since the last flush.
  virtual std::uint64_t flush(Collector& /*output*/) { return 0; }
};

struct FoldLimits {
  std::size_t memory = 0;
  std::size_t emits = 0;  // After so many the table is emptied; 0 for no limit.
};

/// Chooses the part for an encoded key.
using Partitioner = std::function<std::uint32_t(std::string_view key, std::uint32_t parts)>;

/// Runs a fresh reducer over all of the groups.
using Reduce = std::function<void(TaskState& task, Groups& groups, Collector& output)>;

/// A job that is ready to run. Threads call its functions at once.
struct PreparedJob {
  ReadRequest request;  // Unless Setup::read was called.
  bool has_settings = false;
  bool stateless = false;
  bool whole_directory = false;
  std::function<std::unique_ptr<MapWorker>(FoldLimits limits)> map_worker;

  Type map_key;
  Type map_value;
  std::size_t group_by = 0;  // The leading parts of a tuple key that make a group.
  GroupSize group_size;      // For any other key. With neither, the whole key does.
  Partitioner partitioner;   // Unset: Hadoop's hash of the group.
  /// Unset: the order of their bytes. Groups still go by bytes, and `limit` must not be set.
  std::shared_ptr<const KeyOrder> key_order;

  /// If set, only so many pairs of the lowest keys are reduced, and the shuffle holds few more.
  std::optional<std::uint64_t> limit;

  Reduce finish_fold;  // Set for a mapper that folds. It stands in where no reducer runs.
  Reduce combine;      // Its output goes back into the shuffle.
  /// The combiner then runs inside calls of the mapper's Collector, and sees each pair once.
  bool combines_in_task = false;
  /// For a combiner that no reducer follows. It runs once over all the values of each key, so that
  /// the output does not show how often `combine` ran.
  Reduce last_combine;
  Reduce reduce;  // Unset: pairs are written as they are.
  bool stateless_reducer = false;
  bool ignores_value_order = false;
  Type output_key;  // Of the reducer.
  Type output_value;
};

struct TrialResult {
  std::string output;
  std::string failure{};  // What the trial threw, or how it died. Empty if it returned.
  bool is_usage_error = false;
  double cpu_seconds = 0;  // With that of its child processes.
  std::uint64_t peak_bytes = 0;
};

class Program {
 public:
  virtual ~Program() = default;

  virtual std::unique_ptr<Program> clone() const = 0;
  /// For a join, whose inputs are given as NAME=PATH.
  virtual std::string input_name() const { return ""; }
  virtual void declare(Flags& /*flags*/) {}
  virtual PreparedJob prepare(Setup& setup) const = 0;

  /// Makes one run for `check` or `bench`, apart from the static state of all others. By default it
  /// forks, which a language with a runtime of its own must replace. `trial` never returns "".
  virtual TrialResult run_trial(const std::function<std::string()>& trial,
                                const Options& options) const;
};

/// One map and reduce, with a program for each input. The first one's reducer is the step's.
struct Step {
  Step() = default;
  explicit Step(std::unique_ptr<Program> program) { programs.push_back(std::move(program)); }
  Step(const Step& other);
  Step(Step&&) = default;
  Step& operator=(const Step& other) { return *this = Step(other); }
  Step& operator=(Step&&) = default;

  std::vector<std::unique_ptr<Program>> programs;
};

/// What job(), join() and chain() make. A copy has settings of its own.
struct Job {
  std::string name;
  std::vector<Step> steps;
  std::string summary{};
  std::string example{};
  /// The flags that made the settings, if declare() was used. A cache knows the settings by them.
  std::optional<std::vector<std::string>> arguments{};

  /// For --help: one line, and the arguments of a typical run.
  Job describe(std::string what, std::string typical = "") &&;
  /// Binds the settings to flags. The job must stay in place until they are parsed.
  void declare(Flags& flags);
  const Program& first_program() const { return *steps.front().programs.front(); }
};

}  // namespace sheaf
