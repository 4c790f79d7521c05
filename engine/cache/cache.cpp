#include <algorithm>
#include <chrono>
#include <mutex>
#include <thread>

#include "cache/cache.hpp"
#include "cache/identity.hpp"
#include "cache/task_file.hpp"
#include "io/paths.hpp"

namespace sheaf {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;

constexpr std::string_view entry_suffix = ".sheaf-task";
constexpr std::size_t digest_size = 32;
constexpr std::string_view staging_stem = "task";

nanoseconds now() { return std::chrono::system_clock::now().time_since_epoch(); }

/// The files of a piece as they are now.
struct Stamp {
  std::string digest;
  /// From then on, any edit will show in a change time.
  nanoseconds settles_at{};
};

class Cache final : public MapWrapper {
 public:
  Cache(const Job& job, const Options& options)
      : job_(job), options_(options), files_(*options.files) {
    if (options.writes_directory() &&
        is_within(files_.resolve(options.cache), files_.resolve(options.output))) {
      throw UsageError("--cache cannot lie inside the output");
    }
    files_.create_directory(options.cache);
    StagingDirectory::clear_abandoned(files_, options.cache, staging_stem);
  }
  Cache(const Cache&) = delete;
  Cache& operator=(const Cache&) = delete;
  ~Cache() override {
    try {
      trim();
    } catch (const Error& error) {
      if (options_.on_warning) options_.on_warning(error.what());
    }
  }

  bool keeps_output() const override { return true; }

  void start(const PlannedJob& planned, const Allocation& allocation) override {
    if (options_.pairs != nullptr) throw UsageError("a cache needs files for its input");
    planned_ = &planned;
    buffer_bytes_ = std::min(allocation.run_bytes, mib);
    for (const Source& source : planned.sources())
      identities_.push_back(identity_of(job_, source, planned.plan().listing));
  }

  Span::Work run(std::size_t /*index*/, const Piece& piece, MapRunner& runner,
                 Collector& output) override {
    const std::optional<Stamp> before = stamp(piece);
    const std::string path =
        before ? join_path(options_.cache, before->digest + std::string(entry_suffix)) : "";
    if (std::optional<TaskFileReader> reader = before ? find(path, piece) : std::nullopt) {
      reader->replay(output, runner.task());
      return Span::Work::reuse;
    }

    // A file that changed in this tick of the clock could change again without a trace, so the
    // read waits for the next. One from the future is not kept at all.
    if (!before || before->settles_at - now() > 3s || stored_bytes_ >= options_.cache_size) {
      runner.map(piece, output);
      runner.flush(output);  // Or its totals would end up in the next entry.
      return Span::Work::map;
    }
    std::this_thread::sleep_for(before->settles_at - now());

    TaskFileWriter writer(files_, staging(), path, {buffer_bytes_});
    writer.record(runner, piece, &output);
    // What was skipped must be told again on each run.
    if (const std::optional<Stamp> after = stamp(piece);
        after && after->digest == before->digest && !runner.has_skipped())
      stored_bytes_ += writer.publish(false);
    return Span::Work::map;
  }

 private:
  /// Made on first need, so that a cache which cannot be written can still be read.
  const StagingDirectory& staging() {
    const std::scoped_lock lock(mutex_);
    if (!staging_) staging_.emplace(files_, options_.cache, staging_stem);
    return *staging_;
  }

  /// Nothing where the files are not what was listed, or are pipes.
  std::optional<Stamp> stamp(const Piece& piece) const {
    const Plan& plan = planned_->plan();
    const PlannedTask& task = plan.tasks[piece.task];
    Identity identity;
    identity.add(identities_[planned_->source_of(piece.slices.front()).index],
                 task.mapper_per_directory ? plan.unit_of(piece.slices.front()) : task.directory,
                 task.slices.size() == 1);
    Stamp stamp;
    for (const Slice& slice : piece.ranges()) {
      const ListedFile& listed = plan.file_of(slice);
      const std::string path = plan.path_of(slice);
      const FileStatus status = listed.is_stream ? FileStatus{} : files_.status(path);
      if (status.kind != FileStatus::Kind::regular || status.size != listed.size ||
          status.modified != listed.modified || status.changed != listed.changed)
        return std::nullopt;
      identity.add(path, slice.offset, slice.length);
      identity.add_status(status);
      stamp.settles_at = std::max(stamp.settles_at, nanoseconds(status.settles_at()));
    }
    stamp.digest = identity.digest();
    return stamp;
  }

  std::optional<TaskFileReader> find(const std::string& path, const Piece& piece) const {
    const auto& still_holds = planned_->source_of(piece.slices.front()).still_holds;
    const auto holds = [&](const std::string& fact) { return still_holds && still_holds(fact); };
    try {
      TaskFileReader reader(files_.open(path), {});
      if (!reader.suits_task(piece.task) || !std::ranges::all_of(reader.facts(), holds))
        return std::nullopt;
      reader.file().advise(File::Hint::was_used, 0, 0);
      return reader;
    } catch (const DataError& damage) {
      if (options_.on_log)
        options_.on_log(std::string(damage.what()) + "; mapping that task again");
    } catch (const SystemError& error) {
      if (error.code() != ENOENT && options_.on_log)
        options_.on_log(std::string(error.what()) + "; mapping that task again");
    }
    return std::nullopt;
  }

  /// Removes the entries that were used longest ago. It knows them by name.
  void trim() const {
    const std::unique_ptr<Directory> directory = files_.open_directory(options_.cache);
    std::vector<std::pair<FileStatus, std::string>> entries;
    for (const std::string& name : directory->names()) {
      const bool is_entry = name.find_first_not_of("0123456789abcdef") == digest_size &&
                            name.substr(digest_size) == entry_suffix;
      if (!is_entry) continue;
      const FileStatus status = directory->status(name);
      if (status.kind == FileStatus::Kind::regular) entries.emplace_back(status, name);
    }
    std::ranges::sort(entries, std::greater(),
                      [](const auto& entry) { return entry.first.modified; });
    std::uint64_t total = 0;
    for (const auto& [status, name] : entries) {
      total += status.size;
      if (total > options_.cache_size) files_.remove_all(join_path(options_.cache, name));
    }
  }

  const Job& job_;
  const Options& options_;
  FileSystem& files_;
  const PlannedJob* planned_ = nullptr;
  std::size_t buffer_bytes_ = 0;
  std::vector<std::string> identities_;  // For each input.
  std::atomic<std::uint64_t> stored_bytes_ = 0;
  std::mutex mutex_;
  std::optional<StagingDirectory> staging_;
};

}  // namespace

std::unique_ptr<MapWrapper> open_cache(const Job& job, const Options& options) {
  return std::make_unique<Cache>(job, options);
}

}  // namespace sheaf
