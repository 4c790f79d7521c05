#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "cli/command.hpp"
#include "sheaf/stages.hpp"

namespace sheaf::cli {

/// Kept in the work directory as `command`, so that each stage can rebuild the same job from it.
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

  void declare(Flags& flags) override;
  int run(const std::vector<std::string>& operands) override;

 protected:
  FrozenPlan freeze(const std::vector<std::string>& operands, bool submits);

  std::string work;

 private:
  const std::vector<std::string>& arguments_;
};

}  // namespace sheaf::cli
