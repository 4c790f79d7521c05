#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <mutex>
#include <set>

#include "io/paths.hpp"
#include "run/destination.hpp"

namespace sheaf {
namespace {

/// A name less the ".NAME.crc" that Hadoop puts around it for its checksum.
std::string_view without_checksum_affixes(std::string_view name) {
  const bool is_checksum = name.size() > 5 && name.starts_with('.') && name.ends_with(".crc");
  return is_checksum ? name.substr(1, name.size() - 5) : name;
}

/// "part-00000", or NAME-m-00000 or NAME-r-00000, with a compression suffix or none.
bool is_part_name(std::string_view name, const Registry& registry) {
  if (const std::size_t dot = name.rfind('.');
      dot != std::string_view::npos && registry.decompressors.find(name.substr(dot)) != nullptr) {
    name = name.substr(0, dot);
  }
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  return name.size() - stem.size() >= 5 &&
         (stem == "part-" || stem.ends_with("-m-") || stem.ends_with("-r-"));
}

class OutputDirectory final : public Destination {
 public:
  OutputDirectory(const Options& options, const Registry& registry)
      : options_(options),
        registry_(registry),
        files_(*options.files),
        target_(files_.resolve(options.output)),
        parent_(parent_of(target_)),
        // A name has room for 255 bytes.
        stem_(base_name(target_).substr(0, 200)),
        replaced_(check_target()) {}

  OutputDirectory(const OutputDirectory&) = delete;
  OutputDirectory& operator=(const OutputDirectory&) = delete;
  ~OutputDirectory() override { discard(staging_); }

  void prepare() override {
    files_.create_directory(parent_);
    clear_dead_runs();
    // Another run that is clearing may take the directory between its making and its locking.
    while (!lock_) {
      staging_ = join_path(parent_, unique_hidden_name(stem_));
      files_.create_directory(staging_);
      try {
        lock_ = files_.open_directory(staging_);
      } catch (const SystemError& error) {
        if (error.code() != ENOENT) throw;
        continue;
      }
      if (lock_->try_lock() == Directory::Lock::busy || !exists(staging_)) lock_.reset();
    }
  }

  std::unique_ptr<OutputFile> create(const std::string& name) override {
    return append_to(files_.create(place_for(name)), options_.sync);
  }
  void adopt(const std::string& name, const std::string& path) override {
    files_.link(path, place_for(name));
  }

  bool is_stream() const override { return false; }

  void commit() override {
    if (options_.success_file) create("_SUCCESS")->close();
    if (options_.sync) {
      for (const std::string& directory : subdirectories_) files_.open_directory(directory)->sync();
      lock_->sync();
    }
    // The lock makes runs that race for this output take turns, so that the second is told.
    const std::unique_ptr<Directory> old = replaced_ ? files_.open_directory(target_) : nullptr;
    if (old && (old->try_lock() == Directory::Lock::busy || check_target() != replaced_))
      refuse_race();
    if (!old) {
      rename_into_place();
    } else if (files_.exchange(staging_, target_)) {
      sync_or_undo([&] { files_.exchange(staging_, target_); });
    } else {
      replace_in_two_steps();
    }
  }

 private:
  std::string place_for(const std::string& name) {
    std::string path = join_path(staging_, name);
    if (const std::string directory(parent_of(path)); directory != staging_) {
      files_.create_directory(directory);
      const std::scoped_lock lock(mutex_);
      subdirectories_.insert(directory);
    }
    return path;
  }

  bool exists(const std::string& path) const {
    return files_.status(path).kind != FileStatus::Kind::missing;
  }

  [[noreturn]] void refuse_race() const {
    throw Error("another run wrote " + options_.output +
                " meanwhile; this run's output is dropped");
  }

  /// The identity of the output that will be replaced, if there is one.
  std::optional<FileId> check_target() const {
    const FileStatus status = files_.status(target_);
    if (status.kind == FileStatus::Kind::missing) return std::nullopt;
    const std::string& output = options_.output;
    if (status.kind != FileStatus::Kind::directory) {
      throw Error("the output " + output + " exists and is not a directory");
    }
    if (status.id == files_.status(".").id ||
        status.id.device != files_.status(parent_).id.device) {
      throw Error("the output " + output + " is the working directory or a mount point, so it " +
                  "cannot appear in one step; name a directory inside it");
    }
    const std::vector<std::string> names = files_.open_directory(target_)->names();
    if (names.empty()) return std::nullopt;
    if (!options_.overwrite) {
      throw Error("the output " + output +
                  " exists and is not empty; --overwrite replaces a job's output");
    }
    for (const std::string& name : names) {
      if (!is_job_output(name)) {
        throw Error("--overwrite does not replace " + output + ": it holds " + excerpt(name) +
                    ", which is not a job's output");
      }
    }
    return status.id;
  }

  bool is_job_output(const std::string& name) const {
    const std::string_view plain = without_checksum_affixes(name);
    if (plain != "_SUCCESS" && !is_part_name(plain, registry_)) return false;
    const std::string path = join_path(target_, name);
    if (files_.status(path).kind != FileStatus::Kind::directory) return true;
    return std::ranges::all_of(files_.open_directory(path)->names(), [&](const std::string& inner) {
      const std::string_view file = without_checksum_affixes(inner);
      return (file == "data" || file == "index") &&
             files_.status(join_path(path, inner)).kind == FileStatus::Kind::regular;
    });
  }

  /// A staging directory that nobody has locked belongs to a run that was killed.
  void clear_dead_runs() const {
    for (const std::string& name : files_.open_directory(parent_)->names()) {
      if (!name.starts_with(fmt::format(".{}{}", stem_, staging_mark))) continue;
      const std::string path = join_path(parent_, name);
      try {
        const std::unique_ptr<Directory> found = files_.open_directory(path);
        if (found->try_lock() == Directory::Lock::taken) discard(path);
      } catch (const SystemError&) {
        continue;  // It is gone already, or is another user's.
      }
    }
  }

  void discard(const std::string& path) const noexcept {
    try {
      if (!path.empty()) files_.remove_all(path);
    } catch (const std::exception& error) {
      if (options_.on_warning) options_.on_warning(error.what());
    }
  }

  void rename_into_place() const {
    try {
      files_.rename(staging_, target_);
    } catch (const SystemError& error) {
      if (error.code() == ENOTEMPTY || error.code() == EEXIST) refuse_race();
      throw;
    }
    sync_or_undo([&] { files_.rename(target_, staging_); });
  }

  /// A rename that cannot be made to last is taken back, so that a failed job has no output.
  void sync_or_undo(const std::function<void()>& undo) const {
    try {
      if (options_.sync) files_.open_directory(parent_)->sync();
    } catch (const SystemError&) {
      undo();
      throw;
    }
  }

  /// For a file system that cannot exchange. A kill between the steps leaves the old output under
  /// a visible name, which no later run clears.
  void replace_in_two_steps() const {
    const std::string aside = target_ + ".replaced-" + staging_.substr(staging_.size() - 8);
    files_.rename(target_, aside);
    try {
      rename_into_place();
    } catch (const Error&) {
      files_.rename(aside, target_);
      throw;
    }
    discard(aside);
  }

  const Options& options_;
  const Registry& registry_;
  FileSystem& files_;
  std::string target_;
  std::string parent_;
  std::string stem_;
  std::optional<FileId> replaced_;

  std::string staging_;  // Holds the old output after an exchange.
  std::unique_ptr<Directory> lock_;
  std::mutex mutex_;
  std::set<std::string> subdirectories_;
};

}  // namespace

std::unique_ptr<Destination> output_directory(const Options& options, const Registry& registry) {
  return std::make_unique<OutputDirectory>(options, registry);
}

}  // namespace sheaf
