#include "java/java_input.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "cli/jar_settings.hpp"

namespace sheaf::jvm {
namespace {

class NoBytes final : public ByteSource {
  std::size_t read(std::span<char> /*into*/) override { return 0; }
};

using Describe = std::function<void(const Input& input, Batch& batch)>;

class OneBatch final : public Reader {
 public:
  OneBatch(const Input& input, const Describe& describe) : input_(input), describe_(describe) {}
  bool read(Batch& batch) override {
    describe_(input_, batch);
    return false;
  }

 private:
  const Input& input_;
  const Describe& describe_;
};

class DescribingFormat final : public InputFormat {
 public:
  explicit DescribingFormat(Describe describe) : describe_(std::move(describe)) {}
  std::unique_ptr<Reader> open(Input& input) const override {
    return std::make_unique<OneBatch>(input, describe_);
  }

 private:
  Describe describe_;
};

void describe_slice(const Input& input, Batch& batch) {
  char* end = batch.arena.allocate(sizeof(jlong));
  store(end, static_cast<jlong>(std::min<std::uint64_t>(input.range().end, INT64_MAX)));
  batch.add({end, sizeof(jlong)}, input.range().begin);
}

/// Spells a file in one way, however its directory is spelt.
class Spellings {
 public:
  explicit Spellings(FileSystem& files) : files_(files) {}

  std::string of(const std::string& path) {
    const std::size_t slash = path.rfind('/');
    const auto [directory, is_new] = resolved_.try_emplace(path.substr(0, slash + 1));
    if (is_new) directory->second = files_.resolve(directory->first);
    return join_path(directory->second, path.substr(slash + 1));
  }

 private:
  FileSystem& files_;
  std::map<std::string, std::string> resolved_;
};

}  // namespace

class JavaInput::Source final : public InputSource {
 public:
  Source(JavaInput& input, const Options& options, Describe describe)
      : input_(input), options_(options), describe_(std::move(describe)) {}

  Listing list() override {
    return input_.uses_own_splits(options_) ? input_.list_splits() : input_.list_files(options_);
  }
  std::unique_ptr<InputFormat> make_format(const ReadRequest& /*request*/,
                                           const std::string& /*path*/,
                                           const ListedFile* /*sample*/,
                                           const Listing* /*all*/) override {
    return std::make_unique<DescribingFormat>(describe_);
  }
  std::string why_not_cut(const InputFormat& /*format*/, const std::string& path,
                          const ListedFile& /*file*/) override {
    const bool can_cut =
        !input_.uses_own_splits(options_) &&
        Frame().call<bool>(input_.input_.get(), "canCut", "(I)Z", input_.index_of(path));
    return can_cut ? "" : "its InputFormat does not cut it where sheaf would";
  }
  Input open(const std::string& path, const ListedFile& /*file*/, Input::Range range,
             const ReadObserver& /*observer*/) override {
    return {path, std::make_unique<NoBytes>(), range, 1};
  }

 private:
  JavaInput& input_;
  const Options& options_;
  Describe describe_;
};

JavaInput::JavaInput(jobject job, const Registry& registry) : registry_(registry) {
  Frame java;
  input_ = keep(java.field(job, "input", "Lsheaf/hadoop/JobInput;"));
}

bool JavaInput::uses_own_splits(const Options& options) const {
  return options.split == cli::own_splits || !has_files();
}

std::unique_ptr<InputSource> JavaInput::source(const Options& options) {
  return std::make_unique<Source>(*this, options, describe_slice);
}

std::unique_ptr<InputSource> JavaInput::sample(const Options& options, Object run,
                                               std::size_t most_records) {
  const auto most = static_cast<jint>(std::min<std::size_t>(most_records, INT32_MAX));
  return std::make_unique<Source>(
      *this, options, [this, run = std::move(run), most](const Input& input, Batch& batch) {
        Frame java;
        for (const std::string& record : java.texts_of(java.call<jobjectArray>(
                 run.get(), "sample", "(II)[[B", index_of(input.path()), most)))
          batch.add(batch.arena.copy(record), batch.records.size());
      });
}

/// Each split is a directory, so that it is a task and has its own name in logs and reports.
Listing JavaInput::list_splits() {
  Frame java;
  const std::vector<std::string> names =
      java.texts_of(java.call<jobjectArray>(input_.get(), "names", "(Z)[[B", JNI_FALSE));
  const std::vector<jlong> sizes =
      java.numbers_of(java.call<jlongArray>(input_.get(), "sizes", "(Z)[J", JNI_FALSE));
  Listing listing;
  std::set<std::string> taken;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string name =
        taken.insert(names[i]).second ? names[i] : fmt::format("{} (split {})", names[i], i);
    listing.directories.push_back(
        {name, name, {{"records", static_cast<std::uint64_t>(sizes[i])}}});
    indexes_[join_path(name, "records")] = static_cast<jint>(i);
  }
  return listing;
}

/// The job's InputFormat has chosen the files. The engine's listing orders them, finds their units,
/// and leaves out those that are there twice and the index of a MapFile.
Listing JavaInput::list_files(const Options& options) {
  Frame java;
  Options named = options;
  named.hidden = true;
  named.on_warning = nullptr;
  named.inputs = java.texts_of(java.call<jobjectArray>(input_.get(), "names", "(Z)[[B", JNI_TRUE));
  if (named.inputs.empty()) return {};
  const std::vector<jlong> sizes =
      java.numbers_of(java.call<jlongArray>(input_.get(), "sizes", "(Z)[J", JNI_TRUE));
  Spellings spellings(*options.files);
  std::unordered_map<std::string, jint> chosen;
  for (jint i = 0; const std::string& path : named.inputs)
    chosen.try_emplace(spellings.of(path), i++);
  if (options.depth) {
    std::ranges::move(java.texts_of(java.call<jobjectArray>(input_.get(), "roots", "()[[B")),
                      std::back_inserter(named.inputs));
  }

  Listing listing = file_input(named, registry_)->list();
  for (ListedDirectory& directory : listing.directories) {
    std::vector<ListedFile> kept;
    for (ListedFile& file : directory.files) {
      const std::string path = join_path(directory.path, file.name);
      const auto found = chosen.find(spellings.of(path));
      if (found == chosen.end()) continue;
      indexes_[path] = found->second;
      file.size = static_cast<std::uint64_t>(sizes[static_cast<std::size_t>(found->second)]);
      kept.push_back(std::move(file));
    }
    directory.files = std::move(kept);
  }
  std::erase_if(listing.directories,
                [](const ListedDirectory& directory) { return directory.files.empty(); });
  return listing;
}

}  // namespace sheaf::jvm
