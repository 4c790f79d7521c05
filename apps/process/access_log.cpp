#include "process/access_log.hpp"

#include <fcntl.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <thread>

#include "process/report.hpp"
#include "sheaf/scan.hpp"

namespace sheaf::process {
namespace {

using Aspect = FileFacts::Aspect;

std::string directory_of(const std::string& path) {
  return path.substr(0, std::max<std::size_t>(path.rfind('/'), 1));
}

bool starts_with_any(std::string_view path, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts,
                             [&](std::string_view start) { return path.starts_with(start); });
}

}  // namespace

bool AccessLog::is_irrelevant(std::string_view path) const {
  // The kernel's own files are like the clock. Python checks its bytecode against the source.
  if ((starts_with_any(path, {"/proc/", "/sys/", "/dev/"}) && !path.starts_with("/dev/shm/")) ||
      path.find("/__pycache__") != std::string_view::npos)
    return true;
  for (; !path.empty(); path = path.substr(0, path.rfind('/'))) {
    if (own_.contains(path)) return true;
  }
  return false;
}

std::string AccessLog::follow(std::string path, int process) const {
  namespace fs = std::filesystem;
  constexpr int most_links = 40;  // As in Linux.
  for (int links = 0; links < most_links && is_irrelevant(path); ++links) {
    fs::path whole;
    bool has_turned = false;
    for (const fs::path& part : fs::path(path)) {
      if (part == "." || part.empty()) continue;
      whole /= part;
      if (has_turned || !is_irrelevant(whole.native())) continue;

      std::error_code is_no_link;
      if (part == "..") {
        whole = whole.parent_path().parent_path();
      } else if (whole == "/proc/self" || whole == "/proc/thread-self") {
        whole = "/proc/" + std::to_string(process);
      } else if (const fs::path target = fs::read_symlink(whole, is_no_link); !is_no_link) {
        whole = whole.parent_path() / target;
        has_turned = true;  // The target's own parts come first.
      }
    }
    path = whole;
    if (!has_turned) break;
  }
  return path;
}

FileStatus::Kind AccessLog::note_status(const std::string& path) {
  using namespace std::chrono_literals;
  if (is_irrelevant(path)) return FileStatus::Kind::missing;
  if (const auto found = seen_.find(path); found != seen_.end()) return found->second;

  const FileStatus status = FileFacts::status_of(path);
  Report{Report::Kind::fact, 0, FileFacts::state(path, status)}.append_to(reports);
  if (status.kind == FileStatus::Kind::missing && !status.is_link) own_.insert(path);
  if (status.kind == FileStatus::Kind::regular) {
    const auto wait = std::chrono::nanoseconds(status.settles_at()) -
                      std::chrono::system_clock::now().time_since_epoch();
    if (wait > 3s) {
      note_blind_spot("reads " + path + ", which was changed in the future");
    } else {
      std::this_thread::sleep_for(wait);
    }
  }
  return seen_[path] = status.kind;
}

void AccessLog::examine(const std::string& path) {
  looks_ = path == last_examined_ ? looks_ + 1 : 1;
  last_examined_ = path;
  note_status(path);
}

/// Python lists its script's directory to find modules, where only modules matter. Otherwise each
/// file that is saved beside the script would spoil the cache. Its import system is known by being
/// the first to list that directory, after looking at it three times.
void AccessLog::note_names(const std::string& directory, bool follows_three_looks) {
  const auto [entry, is_first] = listed_.try_emplace(directory, Aspect::modules);
  if (entry->second == Aspect::names) return;
  if (!is_first || !follows_three_looks || !script_directories_.contains(directory))
    entry->second = Aspect::names;
  Report{Report::Kind::fact, 0, facts_.state(entry->second, directory)}.append_to(reports);
}

void AccessLog::open(const std::string& path, std::uint64_t flags) {
  const bool follows_three_looks = std::exchange(looks_, 0) >= 3 && path == last_examined_;
  const bool only_writes = (flags & O_ACCMODE) == O_WRONLY;
  if ((flags & O_EXCL) == 0 && (flags & O_TRUNC) != 0) own_.insert(path);
  if ((flags & O_EXCL) == 0 && only_writes) return;

  const FileStatus::Kind kind = note_status(path);
  if ((flags & O_PATH) != 0 || (flags & O_TMPFILE) == O_TMPFILE) return;
  if (kind == FileStatus::Kind::directory) note_names(path, follows_three_looks);
  if (kind == FileStatus::Kind::stream) note_blind_spot("reads the pipe or device " + path);
  if (path.ends_with(".py")) script_directories_.insert(directory_of(path));
}

void AccessLog::execute(const std::string& path) {
  if (note_status(path) != FileStatus::Kind::regular || !executed_.insert(path).second) return;

  // The kernel opens a script's interpreter without a system call.
  std::array<char, 256> head{};
  std::ifstream(path).getline(head.data(), head.size());
  if (const std::string_view line = head.data(); line.starts_with("#!")) {
    const Words rest = words(line.substr(2));
    if (rest.begin() != Words::end())
      execute(join_path((*rest.begin()).starts_with('/') ? "" : working_directory_, *rest.begin()));
  }
}

void AccessLog::connect(const std::string& socket_path) {
  // The C library asks these for the names of users and hosts, and logs to them.
  if (starts_with_any(socket_path,
                      {"/var/run/nscd/", "/run/nscd/", "/run/systemd/", "/var/lib/sss/"}))
    return;
  if (note_status(socket_path) != FileStatus::Kind::missing)
    note_blind_spot("talks to the server at " + socket_path);
}

/// A new __pycache__ would make Python list its script's directory again, which could not be told
/// from the script's own listing. Python does without it.
bool AccessLog::make_directory(const std::string& path) {
  note_status(path);
  const auto parent = listed_.find(directory_of(path));
  return !path.ends_with("/__pycache__") || parent == listed_.end() ||
         parent->second != Aspect::modules;
}

void AccessLog::note_blind_spot(const std::string& what) {
  if (!std::exchange(has_blind_spot_, true))
    Report{Report::Kind::blind_spot, 0, what}.append_to(reports);
}

}  // namespace sheaf::process
