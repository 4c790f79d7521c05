#pragma once

#include <string>

#include "prepare/planned_job.hpp"

namespace sheaf {

/// A list of facts, any change in which gives another digest.
class Identity {
 public:
  template <class... Facts>
  void add(const Facts&... facts) {
    (Encoding<Facts>::put(bytes_, facts), ...);
  }
  void add_status(const FileStatus& status) {
    add(status.size, status.id.inode, status.modified, status.changed);
  }
  /// The contents of a file, or of all that is under a directory.
  void add_contents(FileSystem& files, const std::string& path, std::size_t depth = 0);
  void add_contents_if_file(FileSystem& files, const std::string& text);
  void add_type(const Type& type);

  /// 32 hex digits.
  std::string digest() const;

 private:
  Buffer bytes_;
};

/// All that sheaf can see, apart from the input, of what decides a mapper's output.
std::string identity_of(const Job& job, const Source& source, const Listing& listing);

}  // namespace sheaf
