#pragma once

#include "cli/console.hpp"
#include "cli/jar_settings.hpp"
#include "java/jvm.hpp"

namespace sheaf::jvm {

/// The options of `sheaf jar`, parsed. The flags point into it, so it stays in place.
struct Invocation {
  /// Throws UsageError.
  explicit Invocation(std::span<const std::string> arguments);
  Invocation(const Invocation&) = delete;
  Invocation& operator=(const Invocation&) = delete;
  ~Invocation() = default;

  Registry registry;
  cli::Console console{"sheaf"};
  Options options;
  cli::JarSettings settings;
};

/// Checks and benches a SubmittedJob if that is asked for, and then runs and commits it.
void run_submitted(jobject job, Invocation& invocation);

}  // namespace sheaf::jvm
