#pragma once

#include "java/java_input.hpp"
#include "sheaf/program.hpp"

namespace sheaf::jvm {

/// Run.Purpose in Java describes these.
enum class Purpose : std::uint8_t { output, time, compare, check };

/// A submitted Hadoop job as the engine sees it.
class JavaProgram final : public Program {
 public:
  /// `job` is a SubmittedJob, and `input` outlives this. Where `bench` only compares results, the
  /// purpose `time` becomes `compare`.
  JavaProgram(Object job, const JavaInput& input, Purpose purpose, bool whole_directory = false)
      : job_(std::move(job)), input_(input), purpose_(purpose), whole_directory_(whole_directory) {}

  std::unique_ptr<Program> clone() const override { return std::make_unique<JavaProgram>(*this); }
  PreparedJob prepare(Setup& setup) const override;
  /// It needs no process of its own, since each task has its own statics anyway.
  TrialResult run_trial(const std::function<std::string()>& trial,
                        const Options& options) const override;

  /// A new Run in Java.
  Object begin(const Options& options, Purpose purpose) const;

 private:
  Object job_;
  const JavaInput& input_;
  Purpose purpose_;
  bool whole_directory_;
};

}  // namespace sheaf::jvm
