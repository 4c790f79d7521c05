// Fails each file operation of a job in turn.

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <mutex>

#include "sheaf/formats.hpp"
#include "support/support.hpp"

namespace {

using namespace sheaf;

/// Counts operations, and fails one. It can also make every read and write short or interrupted.
class FaultyFiles final : public ForwardingFileSystem {
 public:
  using ForwardingFileSystem::ForwardingFileSystem;

  std::unique_ptr<Directory> open_directory(const std::string& path) override {
    step("open directory", path);
    return std::make_unique<FaultyDirectory>(*this, ForwardingFileSystem::open_directory(path),
                                             path);
  }
  std::unique_ptr<File> open(const std::string& path) override {
    return step("open", path), wrap(ForwardingFileSystem::open(path));
  }
  std::unique_ptr<File> create(const std::string& path) override {
    return step("create", path), wrap(ForwardingFileSystem::create(path));
  }
  std::unique_ptr<File> create_temporary(const std::string& directory) override {
    return step("create", directory), wrap(ForwardingFileSystem::create_temporary(directory));
  }
  void create_directory(const std::string& path) override {
    step("create directory", path), ForwardingFileSystem::create_directory(path);
  }
  void rename(const std::string& from, const std::string& to) override {
    step("rename", to), ForwardingFileSystem::rename(from, to);
  }
  bool exchange(const std::string& first, const std::string& second) override {
    return can_exchange && (step("rename", second), ForwardingFileSystem::exchange(first, second));
  }

  std::size_t fail_at = 0;
  std::size_t cancel_at = 0;
  std::atomic<bool> cancel = false;
  bool stutters = false;
  bool can_exchange = true;
  std::atomic<std::size_t> count = 0;
  std::vector<std::string> log;

 private:
  struct FaultyFile final : File {
    FaultyFile(FaultyFiles& files, std::unique_ptr<File> file)
        : File(file->path()), owner(files), real(std::move(file)) {}

    FileStatus status() override { return real->status(); }
    std::optional<std::size_t> read(std::uint64_t offset, std::span<char> into) override {
      const std::size_t number = owner.step("read", path());
      if (owner.stutters && number % 3 == 0) return std::nullopt;
      return real->read(offset,
                        owner.stutters ? into.first(std::min(into.size(), 1 + number % 61)) : into);
    }
    std::size_t write(std::uint64_t offset, std::span<const std::string_view> pieces) override {
      const std::size_t number = owner.step("write", path());
      if (!owner.stutters) return real->write(offset, pieces);
      return number % 3 == 0
                 ? 0
                 : real->write(offset, std::array{pieces.front().substr(0, 1 + number % 61)});
    }
    void sync() override { owner.step("sync", path()); }
    void close() override { owner.step("close", path()), real->close(); }

    FaultyFiles& owner;
    std::unique_ptr<File> real;
  };

  struct FaultyDirectory final : Directory {
    FaultyDirectory(FaultyFiles& files, std::unique_ptr<Directory> directory, std::string name)
        : owner(files), real(std::move(directory)), path(std::move(name)) {}

    std::vector<std::string> names() override { return owner.step("list", path), real->names(); }
    FileStatus status(const std::string& name) override {
      return owner.step("examine", name), real->status(name);
    }
    void sync() override { owner.step("sync", path); }
    Lock try_lock() override { return real->try_lock(); }

    FaultyFiles& owner;
    std::unique_ptr<Directory> real;
    std::string path;
  };

  std::unique_ptr<File> wrap(std::unique_ptr<File> file) {
    return std::make_unique<FaultyFile>(*this, std::move(file));
  }

  std::size_t step(const std::string& action, const std::string& path) {
    const std::size_t number = ++count;
    if (number == cancel_at) cancel = true;
    if (number == fail_at) throw SystemError(action, path, EIO);
    const std::scoped_lock lock(mutex_);
    if (!stutters) log.push_back(action + " " + path);
    return number;
  }

  std::mutex mutex_;
};

struct Scenario {
  std::vector<std::string> job;
  std::function<void(Options&)> choose;
  bool has_old_output = false;
  bool can_exchange = true;
};

Tree start_of(const Scenario& scenario) {
  support::Random random(1);
  Tree tree;
  for (const char* path : {"in/a/1", "in/a/2", "in/b/3"})
    tree[path] = "x" + random.text(900, "abcde \n");
  tree["in/b/words.gz"] = support::contents(support::fixture("text/words.txt.gz"));
  if (scenario.has_old_output) tree["out/part-r-00007"] = "old";
  return tree;
}

/// The output's records, which unlike its bytes do not vary from run to run.
std::vector<std::string> records_of(FileSystem& files) {
  Options options;
  options.files = &files;
  options.inputs = {"out"};
  return support::run_built_in({"grep", "--regexp", ""}, options).pairs.lines();
}

Options options_for(const Scenario& scenario, FileSystem& files) {
  Options options;
  options.files = &files;
  options.inputs = {"in"};
  options.output = "out";
  options.temp = ".";
  options.overwrite = scenario.has_old_output;
  options.reducers = 2;
  options.threads = 2;
  scenario.choose(options);
  return options;
}

std::vector<Scenario> scenarios() {
  const auto spilling = [](Options& options) {
    options.tuning = {.read_bytes = 1024, .run_bytes = 4000, .fan_in = 4, .always_spill = true};
  };
  const auto map_files = [](Options& options) {
    options.writer = "mapfile";
    options.settings.set("compress", "zlib");
  };
  return {{{"sort"}, spilling},
          {{"wordcount"}, [](Options& options) { options.settings.set("compress", "gzip"); }},
          {{"wordcount"}, map_files},
          {{"wordcount"}, map_files, true},
          {{"sort"}, [](Options& options) { options.reducers = 0; }, true, false}};
}

TEST_CASE("a failure of any one file operation leaves things as they were, or does not matter") {
  std::size_t faults = 0;
  for (const Scenario& scenario : scenarios()) {
    const Tree start = start_of(scenario);
    MemoryFileSystem clean(start);
    support::run_built_in(scenario.job, options_for(scenario, clean));
    const std::vector<std::string> expected = records_of(clean);
    REQUIRE(expected.size() > 50);

    for (std::size_t nth = 1;; ++nth, ++faults) {
      MemoryFileSystem memory(start);
      FaultyFiles files(memory);
      files.fail_at = nth;
      files.can_exchange = scenario.can_exchange;
      const std::string error = support::error_of(
          [&] { support::run_built_in(scenario.job, options_for(scenario, files)); });
      INFO(scenario.job.front(), ", operation ", nth, ": ", error);
      if (error == "no error") {
        REQUIRE(records_of(memory) == expected);
        REQUIRE(memory.tree().contains("out/_SUCCESS"));
      } else {
        REQUIRE((error.starts_with("cannot ") && error.ends_with(": Input/output error")));
        REQUIRE(memory.tree() == start);
      }
      REQUIRE(memory.open_directory(".")->names().size() ==
              (error == "no error" || scenario.has_old_output ? 2 : 1));
      if (files.count < nth) break;
    }
  }
  MESSAGE(faults, " operations were failed");
}

TEST_CASE("a job that is cancelled while it lists, spills, merges or writes leaves nothing") {
  const Scenario scenario = scenarios().front();
  const Tree start = start_of(scenario);
  for (std::size_t nth = 1;; nth += 2) {
    MemoryFileSystem memory(start);
    FaultyFiles files(memory);
    files.cancel_at = nth;
    Options options = options_for(scenario, files);
    options.cancel = &files.cancel;
    const std::string error =
        support::error_of([&] { support::run_built_in(scenario.job, options); });
    if (error == "no error") {  // Only the commit goes on to its end.
      CHECK(files.count - nth < 12);
      CHECK(memory.tree().contains("out/_SUCCESS"));
      break;
    }
    REQUIRE(error == "interrupted");
    REQUIRE(memory.tree() == start);
  }
}

TEST_CASE("short and interrupted reads and writes change nothing") {
  for (const Scenario& scenario : scenarios()) {
    MemoryFileSystem clean(start_of(scenario));
    support::run_built_in(scenario.job, options_for(scenario, clean));
    MemoryFileSystem memory(start_of(scenario));
    FaultyFiles files(memory);
    files.stutters = true;
    support::run_built_in(scenario.job, options_for(scenario, files));
    CHECK(records_of(files) == records_of(clean));
  }
}

TEST_CASE("every file and directory is synced before the rename, and the parent after it") {
  const Scenario scenario = scenarios()[2];
  MemoryFileSystem memory(start_of(scenario));
  FaultyFiles files(memory);
  support::run_built_in(scenario.job, options_for(scenario, files));
  const auto rename = std::ranges::find(files.log, "rename /out");
  REQUIRE(rename != files.log.end());
  // Two MapFiles of two files each, their directories, _SUCCESS and the output itself.
  CHECK(std::count_if(files.log.begin(), rename, [](const std::string& step) {
          return step.starts_with("sync /.out.");
        }) == 8);
  CHECK(files.log.back() == "sync /");
}

TEST_CASE("input that changes after it is listed") {
  const support::Scratch scratch;
  const auto sorted_after = [&](const std::function<void()>& change) {
    scratch.write({{"in/log", "one\ntwo\nthr"}});
    Options options;
    options.inputs = {scratch / "in"};
    options.on_plan = [&](const Plan& /*plan*/) { change(); };
    std::string lines;
    const std::string error = support::error_of([&] {
      for (const std::string& line : support::run_built_in({"sort"}, options).pairs.lines())
        lines += line;
    });
    return error == "no error" ? lines : error;
  };
  CHECK(sorted_after([] {}) == R"("one""thr""two")");
  CHECK(sorted_after([&] { scratch.write({{"in/log", "one\ntwo\nthree\nfour\n"}}); }) ==
        R"("one""two")");
  CHECK(sorted_after([&] {
          scratch.write({{"in/log", "one\n"}});
        }).ends_with("in/log was shortened after it was listed; run the job again"));
  CHECK(sorted_after([&] {
          std::filesystem::remove(scratch / "in/log");
        }).ends_with("in/log: No such file or directory"));
  CHECK(sorted_after([&] {
          write_whole_file(native_file_system(), scratch / "in/log", "a new file!!");
        }).ends_with("in/log was replaced after it was listed; run the job again"));
}

TEST_CASE("of two runs that race for an output, the second is told") {
  for (const bool has_old_output : {false, true}) {
    const Scenario scenario{{"wordcount"}, [](Options& /*options*/) {}, has_old_output};
    MemoryFileSystem files(start_of(scenario));
    Options slow = options_for(scenario, files);
    slow.on_plan = [&](const Plan& /*plan*/) {
      support::run_built_in({"sort"}, options_for(scenario, files));
    };
    CHECK(support::error_of([&] {
            support::run_built_in({"wordcount"}, slow);
          }).starts_with("another run wrote out"));
    CHECK(files.tree("out").at("part-r-00000").find('\t') == std::string::npos);
  }
}

}  // namespace
