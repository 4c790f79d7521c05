#pragma once

#include <tbb/task_group.h>

#include <deque>
#include <exception>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "sheaf/plan.hpp"
#include "split/name_filter.hpp"

namespace sheaf {

/// What one directory holds. It has no path: which path reached it first is a matter of timing.
struct WalkedDirectory {
  struct Child {
    std::string name;
    WalkedDirectory* directory = nullptr;  // Null if --exclude leaves it out.
    bool is_link = false;
  };

  std::vector<ListedFile> files;     // By name.
  std::vector<Child> children;       // By name.
  std::vector<std::string> links;    // Every link that leads to a file or a directory.
  std::vector<std::string> broken;   // Entries that lead nowhere.
  std::vector<std::string> special;  // Pipes, devices and link cycles.
  std::uint64_t hidden = 0;
  std::exception_ptr failure;  // An error only if the directory turns out to be wanted.

  // For whoever names the directories afterwards.
  bool is_named = false;
  std::optional<std::size_t> listed;  // Its place in the listing.
};

/// Reads every directory under some roots once, in parallel. What it returns lasts as long as it.
class Walk {
 public:
  Walk(const Options& options, const NameFilter& filter) : options_(options), filter_(filter) {}
  Walk(const Walk&) = delete;
  Walk& operator=(const Walk&) = delete;
  ~Walk() noexcept { wait(); }

  /// Starts on a directory, unless it was added or found before.
  WalkedDirectory& add(const std::string& path, const std::string& resolved, std::uint64_t device);
  /// The directory at a path. One that is new stays empty, and is never read.
  WalkedDirectory& find(const std::string& path);
  void wait() { tasks_.wait(); }

 private:
  /// Also says whether it is new.
  std::pair<WalkedDirectory&, bool> find(const std::string& resolved, std::uint64_t device);
  void read(const std::string& path, const std::string& resolved, WalkedDirectory& directory);

  const Options& options_;
  const NameFilter& filter_;
  std::mutex mutex_;
  std::deque<WalkedDirectory> directories_;
  // An identity need not last for the whole walk, and a path does not see through a bind mount.
  std::unordered_map<std::string, WalkedDirectory*> by_path_;
  std::unordered_map<std::string, WalkedDirectory*> by_identity_;
  tbb::task_group tasks_;
};

}  // namespace sheaf
