// freeze, stage and submit. The work directory keeps the command line, so that each stage can
// rebuild the same job from it.

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <random>
#include <thread>

#include "cli/arguments.hpp"
#include "cli/command.hpp"
#include "cli/option_flags.hpp"
#include "cli/signals.hpp"
#include "cli/summary.hpp"
#include "sheaf/detail/job.hpp"
#include "slurm/slurm.hpp"

namespace sheaf::cli {
namespace {

struct CommandLine {
  bool submits = false;
  std::string directory;
  std::vector<std::string> arguments;  // From the job's name on.
  static constexpr auto fields =
      std::tuple{&CommandLine::submits, &CommandLine::directory, &CommandLine::arguments};
};

class FreezeCommand : public JobCommand {
 public:
  explicit FreezeCommand(Context& context) : JobCommand(context), arguments_(context.arguments) {}

  void declare(Flags& flags) override {
    flags.heading("Stages");
    flags
        .add("--work", "DIR", work,
             "For the plan and the stages' output, on the output's file system")
        .required();
    JobCommand::declare(flags);
  }

  int run(const std::vector<std::string>& operands) override {
    const FrozenPlan plan = freeze(operands, false);
    Printer out(*options.files);
    out.print_line(fmt::format(
        R"({{"tasks":{},"parts":{},"reduces_at_once":{},"task_bytes":[{}]}})",
        plan.task_bytes.size(), plan.parts, plan.reduces_at_once, fmt::join(plan.task_bytes, ",")));
    out.flush();
    return 0;
  }

 protected:
  FrozenPlan freeze(const std::vector<std::string>& operands, bool submits) {
    if (!report.empty()) throw UsageError("a job in stages takes no --report");
    take_inputs(operands);
    FileSystem& files = *options.files;
    Buffer bytes;
    const std::string_view line =
        encode<CommandLine>({submits, files.resolve("."), arguments_}, bytes);
    const std::string path = join_path(work, "command");
    const Stages stages(job, options, registry, work);
    files.create_directory(work);
    if (files.open_directory(work)->names().empty())
      write_whole_file(files, path, line, options.sync);
    if (files.status(path).kind == FileStatus::Kind::missing ||
        read_whole_file(files, path) != line) {
      throw Error("--work " + work + " is not empty, and is not this same command's");
    }
    return stages.freeze();
  }

  std::string work;

 private:
  const std::vector<std::string>& arguments_;
};

class SubmitCommand final : public FreezeCommand {
 public:
  using FreezeCommand::FreezeCommand;

  void declare(Flags& flags) override {
    flags.heading("Slurm");
    flags.add("--sbatch", "OPTION", sbatch_options_,
              "Passed on to sbatch, as in --sbatch=--cpus-per-task=16");
    flags.add(
        "--elements", "N", elements_,
        "Array elements for each stage. Default: one for each 4 GiB of input, and at least 4");
    flags.add("--work", "DIR", work,
              "Kept after a failure, so that the same command goes on from there. Default: beside "
              "the output");
    flags.add_switch("--dry-run", dry_run_, "Print the sbatch commands and submit nothing");
    JobCommand::declare(flags);  // NOLINT(*-parent-virtual-call): --work is optional here
  }

  int run(const std::vector<std::string>& operands) override {
    if (!options.writes_directory())
      throw UsageError("submit needs -o DIR, on a file system that all nodes share");
    FileSystem& files = *options.files;
    const bool is_own = work.empty();
    if (is_own) {
      const std::string output = files.resolve(options.output);
      work = fmt::format("{}/.work.sheaf-staging-{:08x}", output.substr(0, output.rfind('/')),
                         std::random_device()());
    }
    const bool is_new = files.status(work).kind == FileStatus::Kind::missing;
    options.cancel = &defer_interrupts();
    try {
      submit(freeze(operands, true));
    } catch (...) {
      if (is_own) files.remove_all(work);
      throw;
    }
    if (!dry_run_ || is_new) files.remove_all(work);
    return 0;
  }

 private:
  void submit(const FrozenPlan& plan) {
    FileSystem& files = *options.files;
    const std::uint64_t bytes = std::reduce(plan.task_bytes.begin(), plan.task_bytes.end());
    const std::size_t count =
        std::clamp<std::size_t>(elements_.value_or(std::max<std::uint64_t>(bytes / (4 * gib), 4)),
                                1, slurm::max_array_size());
    const std::vector<Share> maps = slurm::share_out(plan.task_bytes, count);
    const std::vector<Share> reduces =
        slurm::share_out(std::vector<std::uint64_t>(plan.parts), plan.reduces_at_once ? 1 : count);
    console.note(fmt::format("{} ({}) in {}, then {} in {}",
                             counted(plan.task_bytes.size(), "task"), human_size(bytes),
                             counted(maps.size(), "element"), counted(plan.parts, "part"),
                             counted(reduces.size(), "element")));
    slurm::Submission submission(
        {files.resolve("/proc/self/exe"), files.resolve(work), maps, reduces, sbatch_options_});
    if (dry_run_) {
      Printer out(files);
      for (const std::string& line : submission.describe()) out.print_line(line);
      out.flush();
      return;
    }
    submission.submit(files);
    const Stages stages(job, options, registry, work);
    wait(submission, stages);
    const Counters counters = stages.commit();
    log_counters(counters, console);
    console.note(fmt::format(
        "wrote {} to {}", counted(static_cast<std::uint64_t>(counters[counter::written]), "record"),
        options.output));
  }

  /// Slurm's own word is not to be trusted for success: a job that it cancels may count as done.
  void wait(const slurm::Submission& submission, const Stages& stages) const {
    using namespace std::chrono_literals;
    using Clock = std::chrono::steady_clock;
    const Clock::time_point start = Clock::now();
    std::optional<Clock::time_point> emptied;
    for (Clock::time_point next_poll = start; !stages.is_committed();
         std::this_thread::sleep_for(100ms)) {
      if (*options.cancel) throw Cancelled();
      if (Clock::now() < next_poll) continue;
      // Each question loads the controller, so a long job is asked about less often.
      next_poll = Clock::now() + std::clamp<Clock::duration>((Clock::now() - start) / 60, 1s, 30s);
      if (const std::optional<std::string> failure = submission.failure(*options.files))
        throw Error(*failure);
      const std::optional<std::size_t> left = submission.unfinished();
      if (left)
        console.show_status(fmt::format("{} of {} elements done",
                                        submission.total() - std::min(*left, submission.total()),
                                        submission.total()));
      if (left == 0 && !emptied) emptied = Clock::now();
      // A network file system may take a moment to show the marker.
      if (left == 0 && Clock::now() - *emptied > 10s) {
        throw Error(
            "Slurm ended the job before its commit, as it does past a time or memory limit; sacct "
            "tells why, and --work keeps the logs");
      }
    }
  }

  std::vector<std::string> sbatch_options_;
  std::optional<std::size_t> elements_;
  bool dry_run_ = false;
};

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
      return static_cast<std::uint32_t>(detail::parse_integer(operands[i], 0, UINT32_MAX));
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
    Flags flags;
    first->declare(flags);
    console.add_flags(flags);
    take_inputs(parse_arguments(flags, std::span(line.arguments).subspan(1))
                    .value_or(std::vector<std::string>{}));

    // This stage's own flags come first, then the job's, then what Slurm has allotted.
    const auto choose = [](std::size_t own, std::size_t& chosen, std::size_t allotted) {
      if (own > 0 || chosen == 0) chosen = own > 0 ? own : allotted;
    };
    const std::size_t cpus = slurm_number("SLURM_CPUS_ON_NODE");
    choose(own_.threads, options.threads, cpus);
    choose(own_.memory, options.memory,
           std::max(slurm_number("SLURM_MEM_PER_NODE"), cpus * slurm_number("SLURM_MEM_PER_CPU")) *
               mib / 2);
    if (!own_.temp.empty()) options.temp = own_.temp;
    return *job;
  }

  Context& context_;
  Options own_;
};

}  // namespace

std::unique_ptr<Command> freeze_command(Context& context) {
  return std::make_unique<FreezeCommand>(context);
}
std::unique_ptr<Command> submit_command(Context& context) {
  return std::make_unique<SubmitCommand>(context);
}
std::unique_ptr<Command> stage_command(Context& context) {
  return std::make_unique<StageCommand>(context);
}

}  // namespace sheaf::cli
