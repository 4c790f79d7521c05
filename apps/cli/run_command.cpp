#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/option_flags.hpp"
#include "cli/signals.hpp"
#include "sheaf/job.hpp"
#include "sheaf/run.hpp"

namespace sheaf::cli {
namespace {

class RunCommand final : public JobCommand {
 public:
  using JobCommand::JobCommand;

  int run(const std::vector<std::string>& operands) override {
    take_inputs(operands);
    if (!options.output.empty()) options.cancel = &defer_interrupts();
    options.on_plan = [this](const Plan& plan) { note_plan(plan); };
    const Result result = sheaf::run(job, options, registry);

    for (const std::string& loss : result.losses) console.warn("skipped " + loss);
    for (const auto& [name, total] : result.counters)
      console.detail(fmt::format("{} = {}", name, total));
    const Phases& seconds = result.seconds;
    console.detail(
        fmt::format("seconds: plan {:.3f}, map {:.3f}, cut {:.3f}, reduce {:.3f}, commit {:.3f}",
                    seconds.plan, seconds.map, seconds.cut, seconds.reduce, seconds.commit));
    summarise(result);
    return 0;
  }

 private:
  void note_plan(const Plan& plan) {
    const Listing& listing = plan.listing;
    files_ = listing.file_count();
    hidden_ = listing.hidden;
    if (!console.is_verbose()) return;
    console.detail(fmt::format("{} in {}, {}", counted(files_, "file"),
                               counted(listing.directories.size(), "directory"),
                               counted(listing.bytes(), "byte")));
    for (std::size_t i = 0; i < plan.tasks.size(); ++i) {
      const PlannedTask& task = plan.tasks[i];
      console.detail(
          fmt::format("task {}: {}, {}, {}", i,
                      task.directory.empty() ? plan.path_of(task.slices.front()) : task.directory,
                      counted(task.slices.size(), "file"), counted(task.bytes(), "byte")));
    }
  }

  void summarise(const Result& result) const {
    const auto total = [&](std::string_view name) {
      return static_cast<std::uint64_t>(result.counters[name]);
    };
    const bool map_only = options.reducers == 0;
    const Phases& seconds = result.seconds;
    std::string read =
        fmt::format("read {} ({}) from {} in {}", counted(total(counter::map_input), "record"),
                    human_size(total(counter::bytes_read)), counted(files_, "file"),
                    counted(total(counter::maps), "task"));
    if (hidden_ > 0) read += fmt::format("; skipped {}", counted(hidden_, "hidden name"));
    if (!result.losses.empty())
      read += fmt::format("; skipped {}", counted(result.losses.size(), "damaged place"));
    console.note(read);
    const std::string place =
        options.output.empty()
            ? "standard output"
            : counted(total(map_only ? counter::maps : counter::reduces), "part") + " in " +
                  options.output;
    const std::string spilled = total(counter::spilled_bytes) == 0
                                    ? ""
                                    : ", spilling " + human_size(total(counter::spilled_bytes));
    console.note(fmt::format(
        "wrote {} ({}) to {}, in {:.2f} s{}", counted(total(counter::written), "record"),
        human_size(total(counter::bytes_written)), place,
        seconds.plan + seconds.map + seconds.cut + seconds.reduce + seconds.commit, spilled));
  }

  std::uint64_t files_ = 0;
  std::uint64_t hidden_ = 0;
};

}  // namespace

void JobCommand::declare(Flags& flags) {
  flags.heading("Job");
  job.program().declare(flags);
  add_output_flags(flags, options, registry);
  add_listing_flags(flags, options);
  add_reader_flags(flags, options, registry);
  add_split_flags(flags, options, registry);
  add_resource_flags(flags, options);
}

std::unique_ptr<Command> run_command(Context& context) {
  return std::make_unique<RunCommand>(context);
}

}  // namespace sheaf::cli
