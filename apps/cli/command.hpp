#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/console.hpp"
#include "cli/phrases.hpp"
#include "cli/printer.hpp"
#include "sheaf/registry.hpp"

namespace sheaf {
struct Job;
}

namespace sheaf::cli {

/// What every command works with.
struct Context {
  const Registry& registry;
  Console& console;
  std::vector<Job>& jobs;
  Job* job = nullptr;                    // For a command that takes one.
  std::vector<std::string> arguments{};  // From the job's name on.
  Options options{};
};

class Command {
 public:
  explicit Command(Context& context)
      : registry(context.registry), console(context.console), options(context.options) {}
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  virtual ~Command() = default;

  /// For a command with flags of another shape: takes them out, and says what they are.
  virtual std::vector<std::string> take_own(std::span<const std::string> arguments) {
    return {arguments.begin(), arguments.end()};
  }
  virtual std::string own_help() const { return ""; }

  /// They set this object's members, and the context's.
  Flags flags() {
    Flags all;
    declare(all);
    console.add_flags(all);
    return all;
  }
  /// Returns the exit status.
  virtual int run(const std::vector<std::string>& operands) = 0;

 protected:
  virtual void declare(Flags& flags) = 0;

  /// Adds the operands to what --inputs-from named.
  void take_inputs(const std::vector<std::string>& operands);

  const Registry& registry;
  Console& console;
  Options& options;
};

/// A command that takes a job and all the flags of `run`, so that only its name need be changed.
class JobCommand : public Command {
 public:
  explicit JobCommand(Context& context) : Command(context), job(*context.job) {}
  void declare(Flags& flags) override;

 protected:
  Job& job;
  std::string report;
};

struct CommandEntry {
  std::string name;
  std::string operands;
  std::string summary;
  std::string example;  // Its arguments; a job has its own.
  std::unique_ptr<Command> (*make)(Context&);

  bool takes_job() const { return operands.starts_with("JOB"); }
};

std::vector<CommandEntry> commands();

std::unique_ptr<Command> run_command(Context& context);
std::unique_ptr<Command> plan_command(Context& context);
std::unique_ptr<Command> bench_command(Context& context);
std::unique_ptr<Command> check_command(Context& context);
std::unique_ptr<Command> streaming_command(Context& context);
std::unique_ptr<Command> jar_command(Context& context);
std::unique_ptr<Command> submit_command(Context& context);
std::unique_ptr<Command> freeze_command(Context& context);
std::unique_ptr<Command> stage_command(Context& context);
std::unique_ptr<Command> cat_command(Context& context);
std::unique_ptr<Command> get_command(Context& context);
std::unique_ptr<Command> inspect_command(Context& context);

}  // namespace sheaf::cli
