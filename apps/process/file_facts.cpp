// A fact is its aspect, the path, a zero byte and the state.

#include "process/file_facts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <mutex>

namespace sheaf::process {
namespace {

bool is_module(const std::string& directory, const std::string& name) {
  if (name.find('.') != std::string::npos)
    return name.ends_with(".py") || name.ends_with(".pyc") || name.ends_with(".so");
  // Any directory can be imported as a namespace package, but no job's output is.
  const std::string path = join_path(directory, name);
  return FileFacts::status_of(path).kind == FileStatus::Kind::directory &&
         FileFacts::status_of(path + "/_SUCCESS").kind == FileStatus::Kind::missing;
}

std::string fact_of(FileFacts::Aspect aspect, const std::string& path, std::string_view state) {
  return fmt::format("{}{}{}{}", static_cast<char>(aspect), path, '\0', state);
}

}  // namespace

FileFacts::FileFacts(const Options& options) {
  std::vector<std::string> own = options.own_files;
  if (!options.cache.empty()) own.push_back(options.cache);
  if (options.writes_directory()) own.push_back(options.output);
  for (const std::string& path : own) own_paths_.insert(options.files->resolve(path));
}

FileStatus FileFacts::status_of(const std::string& path) {
  try {
    return native_file_system().status(path);
  } catch (const SystemError&) {
    return {};
  }
}

std::string FileFacts::names_in(const std::string& directory, Aspect aspect) const {
  std::vector<std::string> names;
  try {
    names = native_file_system().open_directory(directory)->names();
  } catch (const SystemError& error) {
    return error.what();
  }
  std::erase_if(names, [&](const std::string& name) {
    return name == "__pycache__" || name.find(".sheaf-staging-") != std::string::npos ||
           own_paths_.contains(join_path(directory, name)) ||
           (aspect == Aspect::modules && !is_module(directory, name));
  });
  std::ranges::sort(names);
  return fmt::to_string(std::hash<std::string>()(fmt::to_string(fmt::join(names, "/"))));
}

std::string FileFacts::state(const std::string& path, const FileStatus& status) {
  std::string state =
      fmt::format("{} {:d} {}", static_cast<int>(status.kind), status.is_link, status.id.inode);
  if (status.kind == FileStatus::Kind::regular)
    state += fmt::format(" {} {} {}", status.size, status.modified, status.changed);
  if (std::error_code ignored; status.is_link)
    state += std::filesystem::read_symlink(path, ignored).string();
  return fact_of(Aspect::status, path, state);
}

std::string FileFacts::state(Aspect aspect, const std::string& path) const {
  return aspect == Aspect::status ? state(path, status_of(path))
                                  : fact_of(aspect, path, names_in(path, aspect));
}

bool FileFacts::holds(std::string_view fact) {
  {
    const std::shared_lock lock(mutex_);
    if (const auto found = tested_.find(fact); found != tested_.end()) return found->second;
  }
  const std::size_t end = fact.find('\0');
  const bool is_true =
      end != std::string_view::npos &&
      fact == state(static_cast<Aspect>(fact.front()), std::string(fact.substr(1, end - 1)));
  const std::scoped_lock lock(mutex_);
  return tested_.emplace(fact, is_true).first->second;
}

}  // namespace sheaf::process
