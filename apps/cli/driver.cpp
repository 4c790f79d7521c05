// Chooses the command and the job, and turns every failure into a message and an exit status.

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>

#include "cli/arguments.hpp"
#include "cli/command.hpp"
#include "cli/manual.hpp"
#include "cli/signals.hpp"
#include "sheaf/main.hpp"

namespace sheaf {
namespace cli {
namespace {

template <class Named>
Named& find_named(std::vector<Named>& all, const std::string& name, const std::string& what) {
  std::vector<std::string> names;
  for (Named& named : all) {
    if (named.name == name) return named;
    names.push_back(named.name);
  }
  throw UsageError(fmt::format("there is no {} {}{}", what, excerpt(name), suggest(name, names)));
}

bool asks_for_help(const std::string& argument) { return argument == "--help" || argument == "-h"; }

/// A failure of the job's own code has that nested in it, and is no damage to pass over.
void advise_on_damage(const DataError& error, const std::string& program, const Context& context) {
  if (context.job == nullptr || dynamic_cast<const std::nested_exception*>(&error) != nullptr)
    return;
  if (const std::string schema = context.options.settings.text("schema"); !schema.empty()) {
    context.console.note(fmt::format(
        "`{} cat FILE --schema {} --explain` shows each field up to that place", program, schema));
  }
  context.console.note(
      "--skip-bad N passes over damage and lists what is lost; --exclude GLOB leaves a file out");
}

class Driver {
 public:
  Driver(std::string program, Context& context)
      : program_(std::move(program)), jobs_(context.jobs), context_(context) {}

  int run(std::span<const std::string> arguments) {
    if (arguments.empty()) throw UsageError("a command is needed\n\n" + overview());
    if (arguments.front() == "help" && arguments.size() > 1) {
      std::vector<std::string> asked(arguments.begin() + 1, arguments.end());
      asked.emplace_back("--help");
      return run(asked);
    }
    if (asks_for_help(arguments.front()) || arguments.front() == "help") return print(overview());
    if (arguments.front() == "--version") return print("sheaf " SHEAF_VERSION "\n");
    if (arguments.front() == "--manual") return print(man_page(program_, context_));
    if (arguments.front() == "--manual=markdown") return print(markdown_page(program_, context_));
    if (arguments.front() == "--complete")
      return print(completions(arguments.subspan(1), context_));

    const std::string& name = arguments.front();
    if (name.starts_with('-'))
      throw UsageError("options come after the command and the job\n\n" + overview());
    if (std::ranges::count(jobs_, name, &Job::name) >
        std::ranges::count(commands_, name, &CommandEntry::name))
      throw UsageError(fmt::format("{0} is a job; write `{1} run {0} ...`", name, program_));
    const CommandEntry& entry = find_named(commands_, name, "command");
    arguments = arguments.subspan(1);
    if (entry.takes_job()) {
      if (arguments.empty()) throw UsageError("a job is needed\n\n" + job_help(entry));
      if (asks_for_help(arguments.front())) return print(job_help(entry));
      if (arguments.front().starts_with('-'))
        throw UsageError("the job's name comes first\n\n" + job_help(entry));
      context_.job = &find_named(jobs_, arguments.front(), "job");
      context_.arguments.assign(arguments.begin(), arguments.end());
      arguments = arguments.subspan(1);
    }

    const std::unique_ptr<Command> command = entry.make(context_);
    const Flags flags = command->flags();
    const std::optional<std::vector<std::string>> operands =
        parse_arguments(flags, command->take_own(arguments));
    if (!operands) return print(command_help(entry, command->own_help() + describe_flags(flags)));
    context_.console.attach(context_.options, !context_.options.writes_directory());
    return command->run(*operands);
  }

 private:
  int print(const std::string& text) const {
    Printer out(*context_.options.files);
    out.print(text);
    out.flush();
    return 0;
  }

  std::string example_for(const CommandEntry& entry, const Job* job) const {
    std::string arguments = entry.example;
    if (job != nullptr)
      arguments = job->name + " " + (job->example.empty() ? "input -o output" : job->example);
    if (entry.name == "bench" || entry.name == "check")
      arguments = arguments.substr(0, arguments.rfind(" -o "));
    return fmt::format("\nExample:\n  {} {} {}\n", program_, entry.name, arguments);
  }

  std::string job_list(const CommandEntry& entry) const {
    if (jobs_.empty()) return "";
    std::string text = "\nJobs:\n";
    for (const Job& job : jobs_) text += help_row(job.name, job.summary);
    return text + example_for(entry, &jobs_.front());
  }

  std::string overview() const {
    std::string text = fmt::format(
        "Usage: {} COMMAND ...\n\nMapReduce on one workstation, with one map task for each "
        "directory.\n\nCommands:\n",
        program_);
    for (const CommandEntry& entry : commands_)
      text += help_row(entry.name + " " + entry.operands, entry.summary);
    return text + job_list(commands_.front()) +
           "\n--help after a command or a job lists its options.\n";
  }

  std::string job_help(const CommandEntry& entry) const {
    return fmt::format(
        "Usage: {} {} {} [OPTIONS]\n\n{}.\n{}\n--help after a job lists its options.\n", program_,
        entry.name, entry.operands, entry.summary, job_list(entry));
  }

  std::string command_help(const CommandEntry& entry, const std::string& flags) const {
    const Job* job = context_.job;
    return fmt::format("Usage: {} {} {}{}\n\n{}.\n{}{}", program_, entry.name,
                       job == nullptr ? entry.operands : job->name + entry.operands.substr(3),
                       entry.operands.starts_with("[OPTIONS]") ? "" : " [OPTIONS]",
                       job == nullptr || job->summary.empty() ? entry.summary : job->summary,
                       example_for(entry, job), flags);
  }

  std::string program_;
  std::vector<Job>& jobs_;
  std::vector<CommandEntry> commands_ = commands();
  Context& context_;
};

}  // namespace
}  // namespace cli

int main(int argc, const char* const* argv, std::vector<Job> jobs, const Registry& registry) {
  const std::string path = argc > 0 ? argv[0] : "sheaf";
  const std::string program = path.substr(path.rfind('/') + 1);
  const std::vector<std::string> arguments(argv + std::min(argc, 1), argv + argc);
  cli::handle_signals();
  cli::Console console(program);
  cli::Context context{registry, console, jobs};
  try {
    return cli::Driver(program, context).run(arguments);
  } catch (const Cancelled& error) {
    console.error(error.what());
    return cli::interrupted_status;
  } catch (const UsageError& error) {
    console.error(error.what());
    return 2;
  } catch (const SystemError& error) {
    // Whoever closed the pipe, as `head` does, has all that they want.
    if (error.code() == EPIPE) return 0;
    console.error(error.what());
  } catch (const DataError& error) {
    console.error(error.what());
    cli::advise_on_damage(error, program, context);
  } catch (const std::bad_alloc&) {
    console.error("out of memory; a smaller --memory makes sheaf spill sooner");
  } catch (const std::exception& error) {
    console.error(error.what());
  } catch (...) {
    console.error("the job threw something that is not a std::exception");
  }
  return 1;
}

}  // namespace sheaf
