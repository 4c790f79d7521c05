#include "cli/freeze_command.hpp"

#include "cli/json_builder.hpp"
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
  JsonBuilder json(out.line());
  json.value([&] {
    json.member("tasks", plan.task_bytes.size());
    json.member("parts", plan.parts);
    json.member("reduces_at_once", plan.reduces_at_once);
    json.list("task_bytes", plan.task_bytes);
  });
  out.end_line();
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
