#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/option_flags.hpp"
#include "sheaf/inspect.hpp"

namespace sheaf::cli {
namespace {

class InspectCommand final : public Command {
 public:
  using Command::Command;

  void declare(Flags& flags) override {
    add_listing_flags(flags, options);
    add_reader_flags(flags, options, registry);
  }

  int run(const std::vector<std::string>& operands) override {
    if (options.skip_bad > 0)
      throw UsageError("inspect reports the first damage in each file, so it takes no --skip-bad");
    take_inputs(operands);
    const std::vector<Finding> findings = inspect(options, registry);
    Printer out(*options.files);
    std::vector<std::string> problems;
    for (const Finding& finding : findings) {
      out.print_line(printable(finding.path) +
                     (finding.problems.empty() ? ": sound" : ": DAMAGED"));
      for (const auto& [name, value] : finding.facts)
        out.print_line(printable(fmt::format("  {:<14} {}", name, value)));
      problems.insert(problems.end(), finding.problems.begin(), finding.problems.end());
    }
    out.flush();
    for (const std::string& problem : problems) console.error(problem);
    console.note(fmt::format("inspected {} and found {}", counted(findings.size(), "file"),
                             counted(problems.size(), "problem")));
    return problems.empty() ? 0 : 1;
  }
};

}  // namespace

std::unique_ptr<Command> inspect_command(Context& context) {
  return std::make_unique<InspectCommand>(context);
}

}  // namespace sheaf::cli
