#pragma once

#include <map>
#include <set>
#include <shared_mutex>
#include <string>

#include "sheaf/options.hpp"

namespace sheaf::process {

/// States what a path leads to, so that a cache can later tell whether it still does.
class FileFacts {
 public:
  /// What a command has seen of a path.
  enum class Aspect : char {
    status = 's',   // What it is and, for a file, its contents.
    names = 'n',    // The entries of a directory.
    modules = 'm',  // Those of its entries that Python could import.
  };

  /// The run's own output, cache and report are not among the names in a directory.
  explicit FileFacts(const Options& options);

  /// As things are now. The path is absolute.
  std::string state(Aspect aspect, const std::string& path) const;
  /// The same for Aspect::status, from a status that is known.
  static std::string state(const std::string& path, const FileStatus& status);

  /// Each fact is tested only once. Threads may call it at once.
  bool holds(std::string_view fact);

  /// As for a missing file, where it cannot be examined.
  static FileStatus status_of(const std::string& path);

 private:
  std::string names_in(const std::string& directory, Aspect aspect) const;

  std::set<std::string> own_paths_;
  std::shared_mutex mutex_;
  std::map<std::string, bool, std::less<>> tested_;
};

}  // namespace sheaf::process
