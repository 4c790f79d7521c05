#pragma once

#include <tbb/task_group.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "sheaf/program.hpp"
#include "shuffle/run.hpp"
#include "shuffle/sorter.hpp"
#include "shuffle/spares.hpp"

namespace sheaf::shuffle {

/// Unsorted records, few enough to be sorted in cache.
struct Staging {
  struct Stretch {
    std::size_t first_record = 0;
    std::uint64_t first_sequence = 0;
  };

  explicit Staging(RecordFormat format) : sorter(format) {}

  Buffer bytes;
  std::size_t count = 0;
  std::uint64_t blob_bytes = 0;
  std::uint64_t first_sequence = 0;
  /// With a combiner: where each stretch of consecutive emits starts.
  std::vector<Stretch> stretches;
  std::vector<RecordRef> records;
  Sorter sorter;
  Buffer write_buffer;
};

/// The sorted runs that all workers' map output becomes. Threads use it at once.
class MapOutput {
 public:
  /// Makes fewer pairs of the sorted records of one stretch, whose first emit had this number.
  using Combine = std::function<void(std::span<const RecordRef> sorted, std::uint64_t sequence,
                                     Collector& output)>;

  struct Rules {
    Partitioner partitioner{};  // Unset: pairs go to the part that RunBuilder::seek() names.
    Combine combine{};
  };

  MapOutput(RecordFormat format, Store& store, std::size_t max_run_bytes)
      : format_(format), store_(store), max_run_bytes_(max_run_bytes) {}

  /// Set before the first RunBuilder is made.
  Rules rules;

  RecordFormat format() const { return format_; }
  Store& store() const { return store_; }

  /// How large the next run should be. Small runs sort fastest, but the merge cuts each run once
  /// for each range, so they grow with the output.
  std::size_t run_bytes() const;
  /// Sorts the staged records into a run, and empties the staging.
  void seal(Staging& staging, bool may_combine = true);
  /// The same on an idle core, if there is one. Leaves an empty staging in `staging`.
  void seal_soon(std::unique_ptr<Staging>& staging);
  /// Offers the staging of a worker that has run out of work. Its memory has room for a second,
  /// which waits its turn so that the helper never idles between two.
  void donate(std::unique_ptr<Staging> staging) {
    spares_.give(std::make_unique<Staging>(format_));
    spares_.give(std::move(staging));
  }
  /// The runs in the order of their first emits. Waits for seal_soon(). Call it once all workers
  /// are done, even if they failed.
  std::vector<Run> finish();

 private:
  void combine(Staging& staging);
  void write_run(Staging& staging);

  RecordFormat format_;
  Store& store_;
  std::size_t max_run_bytes_;
  std::atomic<std::uint64_t> sealed_bytes_ = 0;
  std::mutex mutex_;
  std::vector<Run> runs_;
  Spares<Staging> spares_;
  tbb::task_group helpers_;
};

/// Takes one worker's pairs into the shuffle.
class RunBuilder final : public Collector {
 public:
  /// `may_combine` is false for the output of the combiner itself.
  explicit RunBuilder(MapOutput& output, bool may_combine = true);

  /// Sets the sequence number of the next pair, and its part where there is no partitioner.
  void seek(std::uint64_t sequence, std::uint32_t part) {
    sequence_ = sequence;
    part_ = part;
    if (combines_) staging_->stretches.push_back({staging_->count, sequence});
  }
  /// Ends the run here if it is of a fair size. Values then mostly lie in order across runs.
  void end_piece();
  void add(std::string_view key, std::string_view value) override;
  /// Seals what is left. Nothing may be added afterwards.
  void finish();

 private:
  std::optional<Blob> set_apart(std::string_view value);
  std::size_t staged() const { return staging_->bytes.size() + staging_->count * sort_overhead; }
  void seal();

  MapOutput& output_;
  const MapOutput::Rules& rules_;
  bool may_combine_;
  bool combines_;
  std::thread::id worker_ = std::this_thread::get_id();
  RecordFormat format_;
  std::size_t part_size_;
  std::size_t key_prefix_;
  std::size_t tail_prefix_;

  std::unique_ptr<Staging> staging_;
  std::size_t run_bytes_;
  std::uint64_t sequence_ = 0;
  std::uint32_t part_ = 0;
  std::span<char> blob_space_;
  std::size_t blob_block_size_ = 4 * kib;
};

}  // namespace sheaf::shuffle
