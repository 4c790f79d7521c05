#include <fmt/format.h>

#include <algorithm>
#include "cli/command.hpp"
#include "cli/option_flags.hpp"
#include "sheaf/check.hpp"
#include "sheaf/input_source.hpp"
#include "sheaf/memory_file_system.hpp"
#include "sheaf/record.hpp"
#include "sheaf/run.hpp"

namespace sheaf::cli {
namespace {

/// The real files, with standard output kept in memory.
class Capturing final : public ForwardingFileSystem {
 public:
  using ForwardingFileSystem::ForwardingFileSystem;
  std::unique_ptr<File> create(const std::string& path) override {
    return path == "-" ? captured.create(path) : ForwardingFileSystem::create(path);
  }

  MemoryFileSystem captured;
};

/// Quoted, so that a difference in white space can be seen.
std::string quoted(std::string_view line) { return fmt::format("{:?}", line); }

struct Expected {
  std::vector<std::string> lines;
  std::size_t parts = 0;
};

/// A file or a job's output, as any text input is read: line ends and a byte-order mark do not
/// count, since editors change them.
Expected read_expected(const std::string& path, const Options& job, const Registry& registry) {
  Options options;
  options.files = job.files;
  options.inputs = {path};
  options.reader = "lines";
  options.hidden = job.files->status(path).kind != FileStatus::Kind::directory;
  const auto files = file_input(options, registry);
  const std::unique_ptr<InputFormat> format = files->format_for({});
  Expected expected;
  for (const ListedDirectory& directory : files->list().directories) {
    for (const ListedFile& file : directory.files) {
      Input input = files->open_whole(join_path(directory.path, file.name), file);
      bool is_repeated_header = expected.parts++ > 0 && job.writer == "csv";
      for_each_batch(*format, input, [&](const Batch& batch) {
        for (const Batch::Item& line : batch.records) {
          if (!std::exchange(is_repeated_header, false))
            expected.lines.push_back(quoted(line.bytes));
        }
      });
    }
  }
  return expected;
}

class CheckCommand final : public JobCommand {
 public:
  using JobCommand::JobCommand;

  void declare(Flags& flags) override {
    add_check_flags(flags, how_);
    flags.add("--expect", "PATH", expected_,
              "Also run on the whole input, and compare the output with this file or earlier "
              "output; with several parts, in any order");
    JobCommand::declare(flags);
  }

  int run(const std::vector<std::string>& operands) override {
    take_inputs(operands);
    if (!options.output.empty() || !report.empty())
      throw UsageError("check writes nothing, so it takes no -o or --report");
    Printer out(*options.files);
    const bool is_expected = expected_.empty() || compare(out);
    how_.on_step = [this](const std::string& step) { console.show_status(step); };
    const CheckReport found = check(job, options, registry, how_);
    console.clear_progress();
    out.print(printable(found.text()));
    if (!is_expected && found)
      out.print_line("FAILED: the output is not the expected one; see above");
    out.flush();
    return is_expected && found ? 0 : 1;
  }

 private:
  bool compare(Printer& out) {
    const Expected expected = read_expected(expected_, options, registry);
    options.own_files.push_back(expected_);
    Capturing files(*options.files);
    Options whole = options;
    whole.files = &files;
    whole.output = std::string("-");
    whole.settings.erase("compress");
    sheaf::run(job, whole, registry);
    const std::string output = files.captured.standard_output();
    std::vector<std::string> actual;
    std::ranges::transform(lines_of(output), std::back_inserter(actual), quoted);
    const std::string mismatch =
        describe_mismatch(expected.lines, actual, options.reducers <= 1 && expected.parts <= 1);
    console.clear_progress();
    out.print(mismatch.empty()
                  ? fmt::format("passed: the output equals {}\n", expected_)
                  : fmt::format("FAILED: the output differs from {}\n{}\n", expected_, mismatch));
    out.flush();
    return mismatch.empty();
  }

  CheckOptions how_;
  std::string expected_;
};

}  // namespace

std::unique_ptr<Command> check_command(Context& context) {
  return std::make_unique<CheckCommand>(context);
}

}  // namespace sheaf::cli
