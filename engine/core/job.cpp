#include "sheaf/job.hpp"

namespace sheaf {

void Job::declare(Flags& flags) {
  Flags own;
  for (const detail::Stage& stage : stages) {
    for (const auto& program : stage.programs()) program->declare(own);
  }
  std::vector<std::string>& given = arguments.emplace();
  for (Flag flag : own.all()) {
    if (flag.shapes_map_output) {
      flag.set = [&given, name = flag.names, set = flag.set](const std::string& value) {
        given.insert(given.end(), {name, value});
        set(value);
      };
    }
    flags.add(std::move(flag));
  }
}

Job chain(std::string name, const std::vector<Job>& jobs) {
  if (jobs.empty()) throw UsageError("a chain needs at least one job");
  Job all{std::move(name), {}};
  for (const Job& job : jobs)
    all.stages.insert(all.stages.end(), job.stages.begin(), job.stages.end());
  return all;
}

void Task::count(std::string_view counter, std::int64_t amount) const {
  if (counter::is_standard(counter))
    throw Error(excerpt(counter) + " is one of sheaf's own counters; choose another name");
  state_->counters.add(counter, amount);
}

void Task::refuse_output() {
  throw Error("a combiner cannot write a named output, for it may run any number of times");
}

}  // namespace sheaf
