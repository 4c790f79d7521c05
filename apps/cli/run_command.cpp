#include "cli/command.hpp"
#include "cli/summary.hpp"
#include "sheaf/program.hpp"

namespace sheaf::cli {
namespace {

class RunCommand final : public JobCommand {
 public:
  using JobCommand::JobCommand;

  int run(const std::vector<std::string>& operands) override {
    take_inputs(operands);
    if (options.split_size > 0 && (options.split == "directory" || options.split == "file"))
      console.warn("--split " + options.split +
                   " has no use for --split-size; size, combine and pack have");
    run_and_tell(job, options, registry, console, report);
    return 0;
  }
};

}  // namespace

std::unique_ptr<Command> run_command(Context& context) {
  return std::make_unique<RunCommand>(context);
}

}  // namespace sheaf::cli
