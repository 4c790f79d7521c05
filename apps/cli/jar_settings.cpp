#include "cli/jar_settings.hpp"

#include <fmt/format.h>

#include "cli/comparison.hpp"
#include "cli/option_flags.hpp"

namespace sheaf::cli {

void JarSettings::declare(Flags& flags, Options& options, const Registry& registry) {
  options.split = own_splits;
  flags.heading("Java");
  flags.add("--classpath", "PATH", class_path,
            "Hadoop's jars. Default: $HADOOP_CLASSPATH, or what `hadoop classpath` prints");
  flags.add("--jvm", "OPTION", jvm_options, "An option for the JVM, such as -Xmx8g");
  flags.add(
      {"--statics", "MODE",
       "own: each task has its own static fields. shared: the driver and the tasks share them, "
       "and tasks run one at a time. Default: own, unless the driver has set one",
       [this](const std::string& mode) {
         if (mode != "own" && mode != "shared") throw UsageError("it takes own or shared");
         statics = mode;
       }});
  flags.add({"--split", "STRATEGY",
             fmt::format("Regroup the files of a FileInputFormat: {}. Default: {}, its own splits",
                         fmt::join(registry.strategies.names(), ", "), own_splits),
             [&](const std::string& name) {
               if (name != own_splits) registry.strategies.at(name);
               options.split = name;
             }});
  add_unit_flags(flags, options);
  flags.add_switch("--bench", benches, "Time each job under each split strategy, and then run it");
  flags.add_switch("--check", checks,
                   "Look for dependence on splits, order or combining, and then run the job");
  add_sync_flag(flags, options);
  add_report_flag(flags, options, report);
  add_bench_flags(flags, comparing);
  add_check_flags(flags, checking);
  add_resource_flags(flags, options);
}

}  // namespace sheaf::cli
