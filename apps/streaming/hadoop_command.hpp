#pragma once

#include <span>
#include <string>
#include <vector>

#include "sheaf/registry.hpp"
#include "streaming/stream_settings.hpp"

namespace sheaf::streaming {

/// The arguments of `hadoop jar hadoop-streaming.jar`.
class HadoopArguments {
 public:
  /// Takes Hadoop's flags and their values. Throws UsageError.
  explicit HadoopArguments(std::span<const std::string> arguments);

  /// Those that start with two dashes, with their values, which are sheaf's own.
  const std::vector<std::string>& others() const { return others_; }

  /// Sets the options, adds the strategy "hadoop" to the registry, and returns the job's settings.
  StreamSettings apply(Options& options, Registry& registry) const;

 private:
  std::vector<std::pair<std::string, std::string>> given_;
  std::vector<std::string> others_;
};

/// For --help: each flag and what it does.
std::vector<std::pair<std::string, std::string>> hadoop_flag_help();

}  // namespace sheaf::streaming
