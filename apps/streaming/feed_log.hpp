#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

namespace sheaf::streaming {

/// Remembers which files a mapper's latest lines came from, to say where it was when it failed.
/// Lines are numbered from 1 across the whole task.
class FeedLog {
 public:
  /// `unit` is "line" where the mapper gets each line of its files, and otherwise "record".
  explicit FeedLog(std::string_view unit) : unit_(unit) {}

  /// `offset` is where the task starts to read it.
  void start_file(const std::string& path, std::uint64_t offset, std::uint64_t lines_before);

  /// A sentence that gives these lines as places in the files, or "" if they are in none.
  std::string describe(std::uint64_t first, std::uint64_t last) const;

 private:
  struct File {
    std::string path;
    std::uint64_t offset;
    std::uint64_t lines_before;
  };

  std::string place_of(std::uint64_t line) const;

  std::string_view unit_;
  std::deque<File> files_;
};

}  // namespace sheaf::streaming
