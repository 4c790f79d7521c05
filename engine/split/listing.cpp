// Gives each directory that the walk found one name, by a rule that does not depend on timing:
// outer arguments before inner ones, and real paths before paths through links.

#include <algorithm>
#include <deque>
#include <numeric>
#include <tuple>

#include "io/paths.hpp"
#include "sheaf/error.hpp"
#include "sheaf/plan.hpp"
#include "split/walk.hpp"

namespace sheaf {
namespace {

struct Place {
  std::string path;
  FileId id;
  std::size_t depth = 0;
};

class Lister {
 public:
  explicit Lister(const Options& options)
      : options_(options), files_(*options.files), filter_(options) {
    for (const std::string& path : options.own_files) {
      const FileStatus status = files_.status(path);
      if (status.kind != FileStatus::Kind::missing) own_.push_back(status.id);
    }
    if (!options.cache.empty()) own_.push_back(files_.status(options.cache).id);
    if (!options.writes_directory()) return;
    if (const FileStatus output = files_.status(options.output);
        output.kind == FileStatus::Kind::directory) {
      output_ = Place{files_.resolve(options.output), output.id};
    }
  }

  Listing list() && {
    if (options_.inputs.empty()) throw UsageError("no input was given");
    for (const std::string& argument : options_.inputs) add_argument(argument);
    if (accepted_ == 0) {
      throw Error(
          "every input was skipped for its name; --hidden reads names that start with _ or .");
    }
    walk();
    for (const Root& root : roots_) name_tree(root.place);
    for (; !linked_.empty(); linked_.pop_front()) name_tree(linked_.front());
    add_named_files();
    drop_own_files();
    std::ranges::sort(listing_.directories, {}, &ListedDirectory::path);
    return std::move(listing_);
  }

 private:
  struct Root {
    bool is_link = false;
    std::string resolved;
    Place place;
  };

  void warn(const std::string& message) const {
    if (options_.on_warning) options_.on_warning(message);
  }

  void refuse_if_output(const std::string& path) const {
    if (output_ && is_within(files_.resolve(path), output_->path)) {
      throw Error("the output " + options_.output + " holds the input " + path +
                  "; choose another");
    }
  }

  void add_argument(const std::string& argument) {
    if (argument == "-") {
      ++accepted_;
      named_files_[""].push_back({argument, 0, 0, true});
      return;
    }
    if (argument.empty()) throw UsageError("an input is an empty string");
    const bool exists = files_.status(argument).kind != FileStatus::Kind::missing;
    const std::vector<std::string> paths = exists ? std::vector{argument} : files_.expand(argument);
    if (paths.empty()) throw Error("the input '" + argument + "' does not exist");
    for (const std::string& path : paths) add_path(tidy_path(path));
  }

  void add_path(const std::string& path) {
    if (filter_.hides(base_name(path))) {
      ++listing_.hidden;
      warn("skipped " + path + ": its name starts with _ or . (see --hidden)");
      return;
    }
    ++accepted_;
    const FileStatus status = files_.status(path);
    if (status.kind == FileStatus::Kind::missing || status.kind == FileStatus::Kind::link_cycle) {
      throw Error("the input " + path + " is a link that leads nowhere");
    }
    const bool is_stream = status.kind == FileStatus::Kind::stream;
    if (!is_stream) refuse_if_output(path);
    if (status.kind == FileStatus::Kind::directory) {
      roots_.push_back({status.is_link, files_.resolve(path), {path, status.id}});
    } else if (filter_.keeps_file(path)) {
      named_files_[std::string(parent_of(path))].push_back(
          {std::string(base_name(path)), is_stream ? 0 : status.size, status.id.inode, is_stream});
    } else {
      ++listing_.filtered;
    }
  }

  void walk() {
    std::ranges::sort(roots_, {}, [](const Root& root) {
      return std::tie(root.is_link, root.resolved, root.place.path);
    });
    Walk walk(options_);
    if (output_) walk.skip(output_->id);
    for (const FileId id : own_) walk.skip(id);
    for (const Root& root : roots_) walk.add(root.place.path, root.place.id);
    unnamed_ = walk.finish();
  }

  void name_tree(const Place& root) {
    for (std::vector<Place> stack{root}; !stack.empty();) {
      const Place place = std::move(stack.back());
      stack.pop_back();
      auto entry = unnamed_.extract(place.id);
      if (entry.empty()) continue;
      WalkedDirectory& directory = entry.mapped();
      check_entries(place, directory);
      for (const WalkedDirectory::Child& child : directory.children) {
        Place below{join_path(place.path, child.name), child.id, place.depth + 1};
        if (!filter_.keeps_directory(below.path)) {
          ++listing_.filtered;
        } else if (child.is_link) {
          linked_.push_back(std::move(below));
        } else {
          stack.push_back(std::move(below));
        }
      }
      add_files(place, std::move(directory.files));
    }
  }

  void check_entries(const Place& place, const WalkedDirectory& directory) {
    if (directory.failure) std::rethrow_exception(directory.failure);
    listing_.hidden += directory.hidden;
    for (const std::string& name : directory.broken) {
      const std::string path = join_path(place.path, name);
      if (filter_.keeps_file(path)) {
        throw Error(path +
                    " is a link that leads nowhere, or was just removed; --exclude skips it");
      }
    }
    for (const std::string& name : directory.links) {
      const std::string path = join_path(place.path, name);
      if (filter_.keeps_directory(path)) refuse_if_output(path);
    }
    for (const std::string& name : directory.special) {
      ++listing_.special;
      warn("skipped " + join_path(place.path, name) + ": it is not a regular file");
    }
  }

  void add_files(const Place& place, std::vector<ListedFile> files) {
    if (filter_.has_patterns()) {
      listing_.filtered += std::erase_if(files, [&](const ListedFile& file) {
        return !filter_.keeps_file(join_path(place.path, file.name));
      });
    }
    if (files.empty()) return;
    listing_.directories.push_back({place.path, place.id, place.depth, std::move(files)});
  }

  /// A file that is an argument joins the others of its directory, however that was spelt.
  void add_named_files() {
    if (named_files_.empty()) return;
    std::map<FileId, std::size_t> index;
    for (const ListedDirectory& directory : listing_.directories)
      index.emplace(directory.id, index.size());
    for (auto& [path, named] : named_files_) {
      const FileId id = path.empty() ? FileId{} : files_.status(path).id;
      const auto [entry, is_new] = index.emplace(id, index.size());
      if (is_new) listing_.directories.push_back({path, id, 0, {}});
      std::vector<ListedFile>& files = listing_.directories[entry->second].files;
      std::ranges::move(named, std::back_inserter(files));
      std::ranges::stable_sort(files, {}, &ListedFile::name);
      files.erase(std::ranges::unique(files, {}, &ListedFile::name).begin(), files.end());
    }
  }

  void drop_own_files() {
    for (const FileId id : own_) {
      for (ListedDirectory& directory : listing_.directories) {
        if (directory.id.device != id.device) continue;
        std::erase_if(directory.files, [&](const ListedFile& file) {
          return file.inode == id.inode && !file.is_stream;
        });
      }
    }
    std::erase_if(listing_.directories,
                  [](const ListedDirectory& directory) { return directory.files.empty(); });
  }

  const Options& options_;
  FileSystem& files_;
  std::vector<FileId> own_;
  NameFilter filter_;
  std::optional<Place> output_;

  std::size_t accepted_ = 0;
  std::vector<Root> roots_;
  std::map<std::string, std::vector<ListedFile>> named_files_;
  std::map<FileId, WalkedDirectory> unnamed_;
  std::deque<Place> linked_;
  Listing listing_;
};

}  // namespace

Listing list_inputs(const Options& options) { return Lister(options).list(); }

std::uint64_t Listing::file_count() const {
  std::uint64_t count = 0;
  for (const ListedDirectory& directory : directories) count += directory.files.size();
  return count;
}

std::uint64_t Listing::bytes() const {
  std::uint64_t total = 0;
  for (const ListedDirectory& directory : directories) {
    for (const ListedFile& file : directory.files) total += file.size;
  }
  return total;
}

}  // namespace sheaf
