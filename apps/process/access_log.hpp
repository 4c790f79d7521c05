#pragma once

#include <map>
#include <set>
#include <string>

#include "process/file_facts.hpp"
#include "sheaf/bytes.hpp"

namespace sheaf::process {

/// Turns what one command does with paths into Reports of what its output may depend on. Each call
/// comes before the access itself, so a later change to the file makes the fact false. Paths are
/// absolute.
class AccessLog {
 public:
  AccessLog(const FileFacts& facts, const std::string& working_directory)
      : facts_(facts),
        working_directory_(working_directory),
        script_directories_{working_directory} {}

  /// A path among the command's own files, or the kernel's, can lead to others through a link or
  /// "..". Returns where this one does, as `process` sees it.
  std::string follow(std::string path, int process) const;

  void examine(const std::string& path);
  void open(const std::string& path, std::uint64_t flags);
  void execute(const std::string& path);
  void connect(const std::string& socket_path);
  /// False if the command is to be refused this directory.
  bool make_directory(const std::string& path);
  void note_blind_spot(const std::string& what);

  /// Encoded, for the caller to send and clear.
  Buffer reports;

 private:
  bool is_irrelevant(std::string_view path) const;
  FileStatus::Kind note_status(const std::string& path);
  void note_names(const std::string& directory, bool follows_three_looks);

  const FileFacts& facts_;
  std::string working_directory_;
  std::map<std::string, FileStatus::Kind> seen_;
  std::set<std::string> executed_;
  std::set<std::string, std::less<>> own_;  // Whatever is here, the command has made itself.
  std::map<std::string, FileFacts::Aspect> listed_;
  std::set<std::string> script_directories_;
  std::string last_examined_;
  std::size_t looks_ = 0;  // At that path, in a row.
  bool has_blind_spot_ = false;
};

}  // namespace sheaf::process
