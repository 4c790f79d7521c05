#include "split/walk.hpp"

#include <tbb/parallel_for.h>
#include <tbb/parallel_sort.h>
#include <tbb/task_arena.h>

#include "sheaf/error.hpp"

namespace sheaf {
namespace {

constexpr std::size_t entries_per_task = 2048;

std::vector<FileStatus> examine_all(Directory& directory, const std::vector<std::string>& names,
                                    const Options& options) {
  std::vector<FileStatus> statuses(names.size());
  const auto examine = [&](const tbb::blocked_range<std::size_t>& range) {
    options.stop_if_cancelled();
    for (std::size_t i = range.begin(); i < range.end(); ++i)
      statuses[i] = directory.status(names[i]);
  };
  const tbb::blocked_range<std::size_t> all(0, names.size(), entries_per_task);
  if (all.is_divisible()) {
    tbb::parallel_for(all, examine, tbb::simple_partitioner());
  } else {
    examine(all);
  }
  return statuses;
}

}  // namespace

void Walk::add(const std::string& path, FileId id) {
  std::unique_lock lock(mutex_);
  const auto [entry, is_new] = directories_.try_emplace(id);
  lock.unlock();
  if (!is_new) return;
  tasks_.run([this, path, &directory = entry->second] {
    try {
      read(path, directory);
    } catch (...) {
      directory.failure = std::current_exception();
    }
  });
}

void Walk::read(const std::string& path, WalkedDirectory& directory) {
  std::vector<std::string> names;
  std::vector<FileStatus> statuses;
  // Isolated, so that a thread which waits here does not open a second directory meanwhile.
  tbb::this_task_arena::isolate([&] {
    const std::unique_ptr<Directory> opened = options_.files->open_directory(path);
    names = opened->names();
    directory.hidden = std::erase_if(names, [&](const auto& name) { return filter_.hides(name); });
    tbb::parallel_sort(names);
    statuses = examine_all(*opened, names, options_);
  });

  directory.files.reserve(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    const FileStatus& status = statuses[i];
    std::string& name = names[i];
    switch (status.kind) {
      case FileStatus::Kind::regular:
        if (status.is_link) directory.links.push_back(name);
        directory.files.push_back({std::move(name), status.size, status.id.inode});
        break;
      case FileStatus::Kind::directory:
        if (status.is_link) directory.links.push_back(name);
        if (filter_.keeps_directory(name)) add(join_path(path, name), status.id);
        directory.children.push_back({std::move(name), status.id, status.is_link});
        break;
      case FileStatus::Kind::missing: directory.broken.push_back(std::move(name)); break;
      default: directory.special.push_back(std::move(name));
    }
  }
}

std::map<FileId, WalkedDirectory> Walk::finish() {
  tasks_.wait();
  return std::move(directories_);
}

}  // namespace sheaf
