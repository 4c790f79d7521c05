#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "cli/arguments.hpp"
#include "cli/freeze_command.hpp"
#include "cli/option_flags.hpp"
#include "cli/signals.hpp"
#include "cli/summary.hpp"
#include "sheaf/program.hpp"

namespace sheaf::cli {
namespace {

/// 0 if it is not set.
std::size_t slurm_number(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(*-mt-unsafe): sheaf never sets a variable
  return value != nullptr ? std::strtoul(value, nullptr, 10) : 0;
}

class StageCommand final : public Command {
 public:
  explicit StageCommand(Context& context) : Command(context), context_(context) {}

  void declare(Flags& flags) override { add_resource_flags(flags, own_); }

  int run(const std::vector<std::string>& operands) override {
    const std::string stage = operands.size() > 1 ? operands[1] : "";
    if (operands.size() != (stage == "commit" ? 2 : 4) ||
        (stage != "map" && stage != "reduce" && stage != "commit")) {
      throw UsageError(
          "stage takes a work directory, and then `map FIRST END`, `reduce FIRST END` or `commit`");
    }
    const std::string work = options.files->resolve(operands.front());
    const Job& job = restore(work);
    options.cancel = &defer_interrupts();
    const Stages stages(job, options, registry, work);
    if (stage == "commit") {
      log_counters(stages.commit(), console);
      return 0;
    }
    const auto number = [&](std::size_t i) {
      return static_cast<std::uint32_t>(parse_integer(operands[i], 0, UINT32_MAX));
    };
    (stages.*(stage == "map" ? &Stages::map : &Stages::reduce))({number(2), number(3)});
    return 0;
  }

 private:
  const Job& restore(const std::string& work) {
    const auto line =
        decode<CommandLine>(read_whole_file(*options.files, join_path(work, "command")));
    if (!own_.temp.empty()) own_.temp = options.files->resolve(own_.temp);
    if (::chdir(line.directory.c_str()) != 0) throw SystemError("enter", line.directory, errno);
    const auto job = std::ranges::find(context_.jobs, line.arguments.at(0), &Job::name);
    if (job == context_.jobs.end())
      throw UsageError("this program has no job " + excerpt(line.arguments.front()));

    context_.job = &*job;
    const std::unique_ptr<Command> first =
        line.submits ? submit_command(context_) : freeze_command(context_);
    take_inputs(parse_arguments(first->flags(), std::span(line.arguments).subspan(1))
                    .value_or(std::vector<std::string>{}));

    // This stage's own flags come first, then the job's, then what Slurm has allotted.
    const auto choose = [](std::size_t own, std::size_t& chosen, std::size_t allotted) {
      if (own > 0 || chosen == 0) chosen = own > 0 ? own : allotted;
    };
    const std::size_t cpus = slurm_number("SLURM_CPUS_ON_NODE");
    // Slurm sets one of the two, so the other can only have been inherited.
    const std::size_t per_cpu = cpus * slurm_number("SLURM_MEM_PER_CPU");
    const std::size_t per_node = slurm_number("SLURM_MEM_PER_NODE");
    choose(
        own_.memory, options.memory,
        (per_cpu > 0 && per_node > 0 ? std::min(per_cpu, per_node) : per_cpu + per_node) * mib / 2);
    choose(own_.threads, options.threads,
           options.memory > 0 ? std::min(cpus, options.memory / mib) : cpus);
    if (!own_.temp.empty()) options.temp = own_.temp;
    return *job;
  }

  Context& context_;
  Options own_;
};

}  // namespace

std::unique_ptr<Command> stage_command(Context& context) {
  return std::make_unique<StageCommand>(context);
}

}  // namespace sheaf::cli
