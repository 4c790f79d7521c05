#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sheaf/error.hpp"
#include "sheaf/file_system.hpp"
#include "sheaf/setting.hpp"

namespace sheaf {

struct Plan;
class InputSource;
class PairSet;

struct Progress {
  enum class Phase : std::uint8_t { map, reduce };

  Phase phase = Phase::map;
  std::uint64_t done = 0;   // Bytes.
  std::uint64_t total = 0;  // 0 if it is not known.
};

/// Sizes that sheaf otherwise derives from the memory budget. Tests make them tiny, so that a
/// little data crosses every boundary. 0 leaves one alone.
struct Tuning {
  std::size_t read_bytes = 0;   // One read from an input.
  std::size_t piece_bytes = 0;  // The share of a stateless task that one worker takes.
  std::size_t table_bytes = 0;  // A fold table.
  std::size_t run_bytes = 0;    // A sorted run, and a range of the merge.
  std::size_t range_bytes = 0;  // A range alone.
  std::size_t fan_in = 0;       // The runs that are merged at once.
  bool always_spill = false;
};

/// How to run a job. Most members are the command line's flag of the same name.
struct Options {
  std::vector<std::string> inputs;
  const PairSet* pairs = nullptr;  // The input in place of files, from an earlier run.
  /// For a job that lists and reads its input itself. It is given the options of each run.
  std::function<std::unique_ptr<InputSource>(const Options&)> make_input;
  std::vector<std::string> include;
  std::vector<std::string> exclude;
  bool hidden = false;
  std::vector<std::string> own_files;  // Such as a report. Like the output, they are never input.
  std::optional<std::size_t> depth;
  std::string split = "directory";
  std::uint64_t split_size = 0;  // 0: chosen from the input.

  std::string reader;      // Empty: chosen from the job and the input.
  SettingValues settings;  // Of the reader and the writer, such as "schema" and "compress".
  std::uint64_t skip_bad = 0;

  std::string output;  // A directory. "-" is standard output, and "" is Result::pairs.
  std::string writer = "text";

  std::uint32_t reducers = 1;
  bool overwrite = false;
  bool sync = true;
  bool success_file = true;
  bool empty_parts = true;
  bool plain_part_names = false;  // part-00000, as Hadoop Streaming writes.

  std::string cache;
  std::uint64_t cache_size = std::uint64_t{20} << 30U;
  std::string cache_key;
  std::vector<std::string> depends;

  std::size_t threads = 0;  // 0: one for each core.
  bool helping = true;      // Whether idle workers take pieces of a stateless mapper's task.
  std::size_t memory = 0;   // 0: half of what the machine or cgroup allows.
  std::string temp;
  Tuning tuning;

  FileSystem* files = &native_file_system();
  /// Set it from any thread, or a signal handler, and the run throws Cancelled.
  const std::atomic<bool>* cancel = nullptr;
  // These are called from any thread, one call at a time.
  std::function<void(const Plan&)> on_plan;
  std::function<void(const Progress&)> on_progress;
  std::function<void(const std::string&)> on_warning;
  /// What a job has to say, such as a child's standard error. Threads may call it at once.
  std::function<void(const std::string&)> on_log;

  bool is_cancelled() const { return cancel != nullptr && cancel->load(std::memory_order_relaxed); }
  void stop_if_cancelled() const {
    if (is_cancelled()) throw Cancelled();
  }
  bool writes_directory() const { return !output.empty() && output != "-"; }
};

/// The cores that this process may use, by its affinity and its container's CPU quota.
std::size_t usable_cores();

}  // namespace sheaf
