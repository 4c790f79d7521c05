#pragma once

#include <string>

#include "sheaf/file_system.hpp"

namespace sheaf::hadoop {

/// Checks a file against the ".NAME.crc" that Hadoop's local file system writes beside it. False
/// if there is none, or Hadoop would ignore it. Throws DataError where they differ.
bool verify_checksums(FileSystem& files, const std::string& directory, const std::string& name);

}  // namespace sheaf::hadoop
