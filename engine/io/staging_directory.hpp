#pragma once

#include <memory>
#include <string>

#include "sheaf/file_system.hpp"

namespace sheaf {

/// A hidden directory for a run's unfinished files. A lock shows other runs, on any machine, that
/// it is in use. It is removed with this object or, after a kill, by clear_abandoned().
class StagingDirectory {
 public:
  StagingDirectory(FileSystem& files, const std::string& parent, std::string_view stem);
  StagingDirectory(const StagingDirectory&) = delete;
  StagingDirectory& operator=(const StagingDirectory&) = delete;
  ~StagingDirectory();

  /// The path for an entry inside it. The name "lock" is taken.
  std::string operator/(std::string_view name) const { return join_path(path_, name); }

  /// Removes it now, and throws if that fails.
  void remove();

  /// Removes those with this stem that nobody has locked.
  static void clear_abandoned(FileSystem& files, const std::string& parent, std::string_view stem);

 private:
  FileSystem& files_;
  std::string path_;
  std::unique_ptr<File> lock_;
};

}  // namespace sheaf
