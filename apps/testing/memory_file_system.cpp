#include "sheaf/memory_file_system.hpp"

#include <fnmatch.h>

#include <cerrno>
#include <filesystem>
#include <functional>
#include <utility>

#include "sheaf/error.hpp"

namespace sheaf {
namespace {

std::filesystem::path normal(const std::string& path) {
  const std::filesystem::path whole = ("/" / std::filesystem::path(path)).lexically_normal();
  return whole.has_filename() ? whole : whole.parent_path();
}

}  // namespace

/// An entry that is null is no entry.
struct MemoryFileSystem::Node {
  std::uint64_t inode = 0;
  bool is_directory = false;
  std::weak_ptr<bool> holder{};
  std::string bytes{};
  std::map<std::string, std::shared_ptr<Node>> entries{};

  /// It is held for as long as it lives.
  using Lock = std::shared_ptr<bool>;

  bool try_lock(Lock& lock) {
    if (holder.expired()) holder = lock = std::make_shared<bool>();
    return lock != nullptr;
  }

  static FileStatus status_of(const std::shared_ptr<Node>& node) {
    if (!node) return {};
    return {node->is_directory ? FileStatus::Kind::directory : FileStatus::Kind::regular,
            false,
            {1, node->inode},
            node->bytes.size()};
  }

  std::vector<std::string> names() const {
    std::vector<std::string> all;
    for (const auto& [name, node] : entries) {
      if (node) all.push_back(name);
    }
    return all;
  }

  void walk(const std::string& prefix,
            const std::function<void(const std::string&, const Node&)>& visit) const {
    for (const std::string& name : names()) {
      visit(prefix + name, *entries.at(name));
      entries.at(name)->walk(prefix + name + "/", visit);
    }
  }
};

class MemoryFileSystem::OpenFile final : public File {
 public:
  OpenFile(const std::string& path, std::shared_ptr<Node> node, std::shared_ptr<std::mutex> mutex)
      : File(path), node_(std::move(node)), mutex_(std::move(mutex)) {}

  bool try_lock(std::uint64_t /*first*/, std::uint64_t /*count*/) override {
    const std::scoped_lock lock(*mutex_);
    return node_->try_lock(lock_);
  }

  FileStatus status() override {
    const std::scoped_lock lock(*mutex_);
    return Node::status_of(node_);
  }
  std::optional<std::size_t> read(std::uint64_t offset, std::span<char> into) override {
    const std::scoped_lock lock(*mutex_);
    return node_->bytes.copy(into.data(), into.size(), std::min(offset, node_->bytes.size()));
  }
  std::size_t write(std::uint64_t offset, std::span<const std::string_view> pieces) override {
    const std::scoped_lock lock(*mutex_);
    const std::string_view piece = pieces.front();
    node_->bytes.resize(std::max(node_->bytes.size(), offset + piece.size()));
    return piece.copy(node_->bytes.data() + offset, piece.size());
  }
  void sync() override {}
  void close() override {}

 private:
  std::shared_ptr<Node> node_;
  std::shared_ptr<std::mutex> mutex_;
  Node::Lock lock_;
};

class MemoryFileSystem::OpenDirectory final : public Directory {
 public:
  OpenDirectory(std::shared_ptr<Node> node, std::shared_ptr<std::mutex> mutex)
      : node_(std::move(node)), mutex_(std::move(mutex)) {}

  std::vector<std::string> names() override {
    const std::scoped_lock lock(*mutex_);
    return node_->names();
  }
  FileStatus status(const std::string& name) override {
    const std::scoped_lock lock(*mutex_);
    return Node::status_of(node_->entries[name]);
  }
  void sync() override {}
  Lock try_lock() override {
    const std::scoped_lock lock(*mutex_);
    return node_->try_lock(lock_) ? Lock::taken : Lock::busy;
  }

 private:
  std::shared_ptr<Node> node_;
  std::shared_ptr<std::mutex> mutex_;
  Node::Lock lock_;
};

MemoryFileSystem::MemoryFileSystem(const Tree& tree)
    : root_(make_node(true)), output_(make_node(false)) {
  for (const auto& [path, bytes] : tree) {
    find(path.ends_with('/') ? path : normal(path).parent_path().string(), true);
    if (!path.ends_with('/')) (entry(path, "create") = make_node(false))->bytes = bytes;
  }
}

std::shared_ptr<MemoryFileSystem::Node> MemoryFileSystem::make_node(bool is_directory) {
  return std::make_shared<Node>(Node{++inodes_, is_directory});
}

std::shared_ptr<MemoryFileSystem::Node> MemoryFileSystem::find(const std::string& path,
                                                               bool makes_directories) {
  std::shared_ptr<Node> node = root_;
  for (const std::filesystem::path& name : normal(path).relative_path()) {
    if (!node || !node->is_directory) return nullptr;
    std::shared_ptr<Node>& next = node->entries[name];
    if (!next && makes_directories) next = make_node(true);
    node = next;
  }
  return node;
}

std::shared_ptr<MemoryFileSystem::Node>& MemoryFileSystem::entry(const std::string& path,
                                                                 std::string_view action) {
  const std::shared_ptr<Node> parent = find(normal(path).parent_path());
  if (!parent || !parent->is_directory) throw SystemError(action, path, ENOENT);
  return parent->entries[normal(path).filename()];
}

Tree MemoryFileSystem::tree(const std::string& directory) {
  const std::scoped_lock lock(*mutex_);
  Tree files;
  if (const std::shared_ptr<Node> top = find(directory)) {
    top->walk("", [&](const std::string& path, const Node& node) {
      if (!node.is_directory) files[path] = node.bytes;
    });
  }
  return files;
}

std::string MemoryFileSystem::standard_output() const {
  const std::scoped_lock lock(*mutex_);
  return output_->bytes;
}

FileStatus MemoryFileSystem::status(const std::string& path) {
  const std::scoped_lock lock(*mutex_);
  return Node::status_of(find(path));
}

std::string MemoryFileSystem::resolve(const std::string& path) { return normal(path); }

std::vector<std::string> MemoryFileSystem::expand(const std::string& pattern) {
  const std::scoped_lock lock(*mutex_);
  std::vector<std::string> paths;
  root_->walk(pattern.starts_with('/') ? "/" : "",
              [&](const std::string& path, const Node& /*node*/) {
                if (::fnmatch(pattern.c_str(), path.c_str(), FNM_PATHNAME | FNM_PERIOD) == 0)
                  paths.push_back(path);
              });
  return paths;
}

std::unique_ptr<Directory> MemoryFileSystem::open_directory(const std::string& path) {
  const std::scoped_lock lock(*mutex_);
  std::shared_ptr<Node> node = find(path);
  if (!node || !node->is_directory)
    throw SystemError("open directory", path, node ? ENOTDIR : ENOENT);
  return std::make_unique<OpenDirectory>(std::move(node), mutex_);
}

std::unique_ptr<File> MemoryFileSystem::open(const std::string& path) {
  const std::scoped_lock lock(*mutex_);
  std::shared_ptr<Node> node = find(path);
  if (!node || node->is_directory) throw SystemError("open", path, node ? EISDIR : ENOENT);
  return std::make_unique<OpenFile>(path, std::move(node), mutex_);
}

std::unique_ptr<File> MemoryFileSystem::create(const std::string& path) {
  const std::scoped_lock lock(*mutex_);
  std::shared_ptr<Node>& node = path == "-" ? output_ : entry(path, "create");
  if (node && path != "-") throw SystemError("create", path, EEXIST);
  node = make_node(false);
  return std::make_unique<OpenFile>(path, node, mutex_);
}

std::unique_ptr<File> MemoryFileSystem::create_temporary(const std::string& directory) {
  const std::scoped_lock lock(*mutex_);
  return std::make_unique<OpenFile>("a temporary file in " + directory, make_node(false), mutex_);
}

std::unique_ptr<File> MemoryFileSystem::open_for_locking(const std::string& path) {
  const std::scoped_lock lock(*mutex_);
  std::shared_ptr<Node>& node = entry(path, "open");
  if (!node) node = make_node(false);
  return std::make_unique<OpenFile>(path, node, mutex_);
}

void MemoryFileSystem::link(const std::string& existing, const std::string& path) {
  const std::scoped_lock lock(*mutex_);
  const std::shared_ptr<Node> node = find(existing);
  if (!node || find(path))
    throw SystemError("link " + existing + " as", path, node ? EEXIST : ENOENT);
  entry(path, "link") = node;
}

void MemoryFileSystem::create_directory(const std::string& path) {
  const std::scoped_lock lock(*mutex_);
  const std::shared_ptr<Node> node = find(path, true);
  if (!node || !node->is_directory) throw SystemError("create directory", path, ENOTDIR);
}

void MemoryFileSystem::rename(const std::string& from, const std::string& to) {
  const std::scoped_lock lock(*mutex_);
  std::shared_ptr<Node>& source = entry(from, "rename");
  std::shared_ptr<Node>& target = entry(to, "rename to");
  if (!source || (target && !target->names().empty()))
    throw SystemError("rename " + from + " to", to, source ? ENOTEMPTY : ENOENT);
  target = std::exchange(source, nullptr);
}

bool MemoryFileSystem::exchange(const std::string& first, const std::string& second) {
  const std::scoped_lock lock(*mutex_);
  entry(first, "replace").swap(entry(second, "replace"));
  return true;
}

void MemoryFileSystem::remove_all(const std::string& path) {
  const std::scoped_lock lock(*mutex_);
  if (find(path)) entry(path, "remove").reset();
}

}  // namespace sheaf
