#include "io/staging_directory.hpp"

#include <cerrno>
#include <utility>

#include "io/paths.hpp"
#include "sheaf/error.hpp"

namespace sheaf {
namespace {

// The lock is on a file, since NFS keeps the lock of a directory to one client.
constexpr const char* lock_name = "lock";

}  // namespace

StagingDirectory::StagingDirectory(FileSystem& files, const std::string& parent,
                                   std::string_view stem)
    : files_(files) {
  // A run that is clearing may take the directory between its making and its locking.
  for (bool is_ours = false; !is_ours;) {
    path_ = join_path(parent, unique_hidden_name(stem));
    files.create_directory(path_);
    try {
      lock_ = files.open_for_locking(*this / lock_name);
      is_ours = lock_->try_lock(0, 1) && files.status(path_).kind == FileStatus::Kind::directory;
    } catch (const SystemError& error) {
      // Where there are no locks, no other run can take one either.
      is_ours = error.code() == ENOLCK || error.code() == ENOSYS || error.code() == EOPNOTSUPP;
      if (is_ours || error.code() == ENOENT) continue;
      remove();
      throw;
    }
  }
}

StagingDirectory::~StagingDirectory() {
  try {
    remove();
  } catch (const Error&) {
    return;  // A later run clears it.
  }
}

void StagingDirectory::remove() {
  lock_.reset();  // NFS cannot remove a directory that holds an open file.
  if (!path_.empty()) files_.remove_all(std::exchange(path_, ""));
}

void StagingDirectory::clear_abandoned(FileSystem& files, const std::string& parent,
                                       std::string_view stem) {
  for (const std::string& name : files.open_directory(parent)->names()) {
    if (!is_unique_hidden_name(name, stem)) continue;
    try {
      std::string path = join_path(parent, name);
      if (files.status(path).kind == FileStatus::Kind::directory) {
        const std::unique_ptr<File> lock = files.open_for_locking(join_path(path, lock_name));
        if (!lock->try_lock(0, 1)) continue;
        // Moved under the lock, so that a run which has only just made it finds it gone.
        const std::string taken = join_path(parent, unique_hidden_name(stem));
        files.rename(path, taken);
        path = taken;
      }
      files.remove_all(path);
    } catch (const SystemError&) {
      continue;  // It is gone already, or is another user's.
    }
  }
}

}  // namespace sheaf
