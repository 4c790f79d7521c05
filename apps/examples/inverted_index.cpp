// For each word, the files that hold it, in path order and between commas.

#include "sheaf/main.hpp"

namespace {

/// Numbers the files of the input, so that a posting is four bytes and not a path.
struct FileNumbers {
  std::vector<std::string> paths;

  void prepare(sheaf::Setup& setup) {
    for (const sheaf::ListedDirectory& directory : setup.listing().directories) {
      for (const sheaf::ListedFile& file : directory.files)
        paths.push_back(sheaf::join_path(directory.path, file.name));
    }
    std::ranges::sort(paths);
  }
};

/// A fold that keeps each file once. A file's words come together, so only the last can repeat.
struct Files {
  using State = std::vector<std::int32_t>;

  static State start(std::int32_t file) { return {file}; }
  static void add(State& files, std::int32_t file) {
    if (files.back() != file) files.push_back(file);
  }
  static void merge(State& files, const State& more) {
    files.insert(files.end(), more.begin(), more.end());
  }
  static State finish(State files) {
    std::ranges::sort(files);
    files.erase(std::ranges::unique(files).begin(), files.end());
    return files;
  }
};

struct Postings {
  using Settings = FileNumbers;
  using Emit = sheaf::Emit<std::string, std::int32_t, Files>;

  void start_file(Emit& emit) {
    file = static_cast<std::int32_t>(std::ranges::lower_bound(numbers.paths, emit.task().file()) -
                                     numbers.paths.begin());
  }
  void map(std::string_view line, Emit& emit) const {
    for (const std::string_view word : sheaf::words(line)) emit(word, file);
  }

  const FileNumbers& numbers;
  std::int32_t file = 0;
};

struct Entries {
  static constexpr bool stateless = true;

  void reduce(std::string_view word, const Files::State& files,
              sheaf::Emit<std::string, std::string>& emit) {
    list.clear();
    for (const std::int32_t file : files) {
      if (!list.empty()) list.push_back(',');
      list.append(numbers.paths[static_cast<std::size_t>(file)]);
    }
    emit(word, list.view());
  }

  const FileNumbers& numbers;
  sheaf::Buffer list{};
};

}  // namespace

int main(int argc, char** argv) {
  return sheaf::main(argc, argv, {sheaf::job<Postings, Entries>("index")});
}
