#pragma once

#include "sheaf/bench.hpp"
#include "sheaf/check.hpp"
#include "sheaf/flags.hpp"

namespace sheaf::cli {

/// The strategy that leaves a Java job's splits as its InputFormat made them.
inline constexpr const char* own_splits = "job";

/// The options of `sheaf jar`. The command parses them to start the JVM, and the engine inside the
/// JVM parses them again for each job.
struct JarSettings {
  /// `options` gets its defaults here. Both must stay in place until the flags are parsed.
  void declare(Flags& flags, Options& options, const Registry& registry);

  std::string class_path;
  std::vector<std::string> jvm_options;
  std::string statics;  // "own", "shared", or empty to choose for each job.
  std::string report;
  bool benches = false;
  CompareOptions comparing;
  bool checks = false;
  CheckOptions checking;
};

}  // namespace sheaf::cli
