#include "cli/command.hpp"
#include "cli/option_flags.hpp"
#include "cli/summary.hpp"
#include "sheaf/detail/job.hpp"

namespace sheaf::cli {
namespace {

class RunCommand final : public JobCommand {
 public:
  using JobCommand::JobCommand;

  int run(const std::vector<std::string>& operands) override {
    take_inputs(operands);
    run_and_tell(job, options, registry, console, report);
    return 0;
  }
};

}  // namespace

void JobCommand::declare(Flags& flags) {
  flags.heading("Job");
  job.declare(flags);
  add_output_flags(flags, options, registry);
  add_report_flag(flags, options, report);
  add_listing_flags(flags, options);
  add_reader_flags(flags, options, registry);
  add_split_flags(flags, options, registry);
  add_cache_flags(flags, options);
  add_resource_flags(flags, options);
}

std::unique_ptr<Command> run_command(Context& context) {
  return std::make_unique<RunCommand>(context);
}

}  // namespace sheaf::cli
