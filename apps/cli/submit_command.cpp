#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <thread>

#include "cli/freeze_command.hpp"
#include "cli/signals.hpp"
#include "cli/summary.hpp"
#include "slurm/slurm.hpp"

namespace sheaf::cli {
namespace {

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
                                1, slurm::max_array_size(sbatch_options_));
    const std::vector<IndexRange> maps = slurm::share_out(plan.task_bytes, count);
    const std::vector<IndexRange> reduces =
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
      options.stop_if_cancelled();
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

}  // namespace

std::unique_ptr<Command> submit_command(Context& context) {
  return std::make_unique<SubmitCommand>(context);
}

}  // namespace sheaf::cli
