#include "cli/arguments.hpp"
#include "cli/command.hpp"
#include "cli/option_flags.hpp"
#include "cli/summary.hpp"
#include "streaming/hadoop_command.hpp"

namespace sheaf::cli {
namespace {

class StreamingCommand final : public Command {
 public:
  using Command::Command;

  std::vector<std::string> take_own(std::span<const std::string> arguments) override {
    return hadoop_.emplace(arguments).others();
  }

  std::string own_help() const override {
    std::string text = "\nHadoop's flags:\n";
    for (const auto& [flag, help] : streaming::hadoop_flag_help()) text += help_row(flag, help);
    return text;
  }

  void declare(Flags& flags) override {
    flags.heading("sheaf's own");
    flags.add("--split", "STRATEGY", split_, "Such as directory. Default: Hadoop's splits");
    flags.add("--task-timeout", "SECONDS", timeout_, "Fail the job if one process runs for longer");
    add_commit_flags(flags, options);
    add_report_flag(flags, options, report_);
    add_resource_flags(flags, options);
  }

  int run(const std::vector<std::string>& operands) override {
    if (!operands.empty() || !hadoop_) throw UsageError("streaming takes its inputs after -input");
    Registry with_hadoop_splits = registry;
    streaming::StreamSettings settings = hadoop_->apply(options, with_hadoop_splits);
    settings.rules.timeout = timeout_;
    options.split = split_.value_or(options.split);
    run_and_tell(streaming::stream_job(std::move(settings)), options, with_hadoop_splits, console,
                 report_);
    return 0;
  }

 private:
  std::optional<streaming::HadoopArguments> hadoop_;
  std::optional<std::string> split_;
  double timeout_ = 0;
  std::string report_;
};

}  // namespace

std::unique_ptr<Command> streaming_command(Context& context) {
  return std::make_unique<StreamingCommand>(context);
}

}  // namespace sheaf::cli
