#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "sheaf/file_system.hpp"

namespace sheaf {

/// The bytes of each file by its path.
using Tree = std::map<std::string, std::string>;

/// Files that live in memory. "-" reads the file of that name and writes to standard_output().
class MemoryFileSystem final : public FileSystem {
 public:
  /// A path that ends in a slash is an empty directory.
  explicit MemoryFileSystem(const Tree& tree = {});

  /// The files under a directory, by their paths from it.
  Tree tree(const std::string& directory = ".");
  std::string standard_output() const;

  FileStatus status(const std::string& path) override;
  std::string resolve(const std::string& path) override;
  std::vector<std::string> expand(const std::string& pattern) override;
  std::unique_ptr<Directory> open_directory(const std::string& path) override;
  std::unique_ptr<File> open(const std::string& path) override;
  std::unique_ptr<File> create(const std::string& path) override;
  std::unique_ptr<File> create_temporary(const std::string& directory) override;
  std::unique_ptr<File> open_for_locking(const std::string& path) override;
  void link(const std::string& existing, const std::string& path) override;
  void create_directory(const std::string& path) override;
  void rename(const std::string& from, const std::string& to) override;
  bool exchange(const std::string& first, const std::string& second) override;
  void remove_all(const std::string& path) override;

 private:
  struct Node;
  class OpenFile;
  class OpenDirectory;

  std::shared_ptr<Node> make_node(bool is_directory);
  /// Null if it is missing.
  std::shared_ptr<Node> find(const std::string& path, bool makes_directories = false);
  /// The place for `path` in its directory, which must exist.
  std::shared_ptr<Node>& entry(const std::string& path, std::string_view action);

  std::shared_ptr<std::mutex> mutex_ =
      std::make_shared<std::mutex>();  // Open files may outlive this.
  std::uint64_t inodes_ = 0;
  std::shared_ptr<Node> root_;
  std::shared_ptr<Node> output_;
};

}  // namespace sheaf
