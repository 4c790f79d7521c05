#include "cli/command.hpp"

#include <algorithm>
#include "cli/option_flags.hpp"
#include "sheaf/program.hpp"

namespace sheaf::cli {

void Command::take_inputs(const std::vector<std::string>& operands) {
  options.inputs.insert(options.inputs.end(), operands.begin(), operands.end());
  for (const std::string& report : options.own_files) {
    if (options.files->status(report).kind == FileStatus::Kind::missing) continue;
    const std::string resolved = options.files->resolve(report);
    const auto is_report = [&](const std::string& input) {
      return input != "-" && options.files->resolve(input) == resolved;
    };
    if (std::ranges::any_of(options.inputs, is_report))
      throw UsageError("--report " + report + " would replace an input");
  }
}

void JobCommand::declare(Flags& flags) {
  flags.heading("Job");
  job.declare(flags);
  add_output_flags(flags, options, registry);
  add_report_flag(flags, options, report);
  add_listing_flags(flags, options);
  add_reader_flags(flags, options, registry);
  add_reshaping_flags(flags, options, registry);
  add_split_flags(flags, options, registry);
  add_cache_flags(flags, options);
  add_resource_flags(flags, options);
}

std::vector<CommandEntry> commands() {
  return {
      {"run", "JOB INPUT...", "Run a job", "", run_command},
      {"plan", "JOB INPUT...", "Show a job's tasks and run nothing", "", plan_command},
      {"bench", "JOB INPUT...", "Time a job under each split strategy", "", bench_command},
      {"check", "JOB INPUT...", "Look for dependence on splits, order or combining", "",
       check_command},
      {"cat", "PATH...", "Print records as JSON lines", "dumps --schema page.schema --limit 10",
       cat_command},
      {"get", "DIR KEY...",
       "Look keys up in MapFiles (- reads them, one a line); exit 1 if one is absent",
       "pages http://example.org/", get_command},
      {"inspect", "PATH...", "Describe and verify files or a job's output", "pages",
       inspect_command},
      {"streaming", "-input ...", "Run a Hadoop Streaming command, with its own flags",
       "-input logs -output counts -mapper map.py -reducer reduce.py -files map.py,reduce.py",
       streaming_command},
      {"jar", "[OPTIONS] JAR [MAIN] [ARGUMENT...]",
       "Run a Hadoop program, in place of `hadoop jar`",
       "--split directory job.jar com.example.WordCount input output", jar_command},
      {"submit", "JOB INPUT...", "Run a job on Slurm", "", submit_command},
      {"freeze", "JOB INPUT...", "Plan a job for another scheduler to run in stages", "",
       freeze_command},
      {"stage", "WORK STAGE...", "Run one stage: map FIRST END, reduce FIRST END or commit",
       "work map 0 100", stage_command},
  };
}

}  // namespace sheaf::cli
