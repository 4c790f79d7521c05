#include "cli/freeze_command.hpp"

#include <fmt/format.h>

#include "sheaf/encoding.hpp"

namespace sheaf::cli {

void FreezeCommand::declare(Flags& flags) {
  flags.heading("Stages");
  flags
      .add("--work", "DIR", work,
           "For the plan and the stages' output, on the output's file system")
      .required();
  JobCommand::declare(flags);
}

int FreezeCommand::run(const std::vector<std::string>& operands) {
  const FrozenPlan plan = freeze(operands, false);
  Printer out(*options.files);
  out.print_line(fmt::format(R"({{"tasks":{},"parts":{},"reduces_at_once":{},"task_bytes":[{}]}})",
                             plan.task_bytes.size(), plan.parts, plan.reduces_at_once,
                             fmt::join(plan.task_bytes, ",")));
  out.flush();
  return 0;
}

FrozenPlan FreezeCommand::freeze(const std::vector<std::string>& operands, bool submits) {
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

std::unique_ptr<Command> freeze_command(Context& context) {
  return std::make_unique<FreezeCommand>(context);
}

}  // namespace sheaf::cli
