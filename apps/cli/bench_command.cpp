#include "cli/command.hpp"
#include "cli/comparison.hpp"
#include "cli/report.hpp"
#include "cli/signals.hpp"
#include "sheaf/program.hpp"

namespace sheaf::cli {
namespace {

class BenchCommand final : public JobCommand {
 public:
  using JobCommand::JobCommand;

  void declare(Flags& flags) override {
    add_bench_flags(flags, how_);
    flags.add_switch("--json", json_, "Print the report's data, for scripts");
    JobCommand::declare(flags);
  }

  int run(const std::vector<std::string>& operands) override {
    take_inputs(operands);
    if (options.split != "directory") how_.strategies.push_back(options.split);
    options.cancel = &defer_interrupts();
    const Comparison comparison = compare_and_show(job, options, registry, how_, console);
    const std::string json = json_ || !report.empty() ? comparison_json(job.name, comparison) : "";
    if (!report.empty()) write_report(report, json, *options.files);
    Printer out(*options.files);
    out.print(json_ ? json : comparison_text(comparison, options));
    out.flush();
    return 0;
  }

 private:
  CompareOptions how_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> bench_command(Context& context) {
  return std::make_unique<BenchCommand>(context);
}

}  // namespace sheaf::cli
