#include <fmt/format.h>

#include "cli/command.hpp"
#include "sheaf/check.hpp"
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

/// Quoted, so that a difference in white space can be seen. Line ends and a byte-order mark are not
/// compared, since editors change them.
std::vector<std::string> quoted_lines(std::string_view text) {
  std::vector<std::string> all;
  for (const std::string_view line : lines_of(text)) all.push_back(fmt::format("{:?}", line));
  return all;
}

class CheckCommand final : public JobCommand {
 public:
  using JobCommand::JobCommand;

  void declare(Flags& flags) override {
    flags.heading("Check");
    flags.add("--seed", "N", how_.seed, "Of the sample and the changes. Default: 1");
    flags.add("--sample", "N", how_.most_records, "The most records to take. Default: 20000");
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
    const CheckReport found = check(job, options, registry, how_);
    out.print(printable(found.text()));
    if (!is_expected && found)
      out.print_line("FAILED: the output is not the expected one; see above");
    out.flush();
    return is_expected && found ? 0 : 1;
  }

 private:
  bool compare(Printer& out) {
    Options of_expected;
    of_expected.inputs = {expected_};
    of_expected.files = options.files;
    std::vector<std::string> paths{expected_};
    if (options.files->status(expected_).kind == FileStatus::Kind::directory) {
      paths.clear();
      for (const ListedDirectory& directory : list_inputs(of_expected).directories) {
        for (const ListedFile& file : directory.files)
          paths.push_back(join_path(directory.path, file.name));
      }
    }
    std::string expected;
    for (const std::string& path : paths) expected += read_whole_file(*options.files, path);
    options.own_files.push_back(expected_);
    Capturing files(*options.files);
    Options whole = options;
    whole.files = &files;
    whole.output = std::string("-");
    sheaf::run(job, whole, registry);
    const std::string mismatch =
        describe_mismatch(quoted_lines(expected), quoted_lines(files.captured.standard_output()),
                          options.reducers <= 1 && paths.size() == 1);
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
