#pragma once

#include <tbb/task_group.h>

#include <exception>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "sheaf/plan.hpp"
#include "split/name_filter.hpp"

namespace sheaf {

/// What one directory holds. It has no path: which path reached it first is a matter of timing.
struct WalkedDirectory {
  struct Child {
    std::string name;
    FileId id;
    bool is_link = false;
  };

  std::vector<ListedFile> files;     // By name.
  std::vector<Child> children;       // By name.
  std::vector<std::string> links;    // Every link that leads to a file or a directory.
  std::vector<std::string> broken;   // Entries that lead nowhere.
  std::vector<std::string> special;  // Pipes, devices and link cycles.
  std::uint64_t hidden = 0;
  std::exception_ptr failure;  // An error only if the directory turns out to be wanted.
};

/// Reads every directory under some roots once, in parallel.
class Walk {
 public:
  explicit Walk(const Options& options) : options_(options), filter_(options) {}

  /// Starts on a directory, unless it was seen or skipped before.
  void add(const std::string& path, FileId id);
  void skip(FileId id) { directories_[id]; }
  /// Waits for all of them.
  std::map<FileId, WalkedDirectory> finish();

 private:
  void read(const std::string& path, WalkedDirectory& directory);

  const Options& options_;
  NameFilter filter_;
  std::mutex mutex_;
  std::map<FileId, WalkedDirectory> directories_;
  tbb::task_group tasks_;
};

}  // namespace sheaf
