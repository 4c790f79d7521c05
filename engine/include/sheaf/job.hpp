#pragma once

// All that a job's source needs. docs/writing-jobs.md is the guide.

#include <memory>
#include <string>
#include <utility>

#include "sheaf/detail/typed_program.hpp"
#include "sheaf/scan.hpp"

namespace sheaf {

/// A mapper, a reducer if there is one, and their settings. A copy has settings of its own.
class Job {
 public:
  Job(std::string job_name, std::unique_ptr<detail::Program> program)
      : name(std::move(job_name)), program_(std::move(program)) {}
  Job(const Job& other)
      : name(other.name),
        summary(other.summary),
        example(other.example),
        program_(other.program_->clone()) {}
  Job(Job&&) noexcept = default;
  Job& operator=(const Job& other) { return *this = Job(other); }
  Job& operator=(Job&&) noexcept = default;
  ~Job() = default;

  /// For --help: one line, and the arguments of a typical run.
  Job describe(std::string what, std::string arguments = "") && {
    summary = std::move(what);
    example = std::move(arguments);
    return std::move(*this);
  }

  detail::Program& program() { return *program_; }
  const detail::Program& program() const { return *program_; }

  std::string name;
  std::string summary;
  std::string example;

 private:
  std::unique_ptr<detail::Program> program_;
};

template <class Mapper, class Reducer = void>
Job job(std::string name, typename detail::SettingsOf<Mapper>::type settings = {}) {
  return {std::move(name),
          std::make_unique<detail::TypedProgram<Mapper, Reducer>>(std::move(settings))};
}

}  // namespace sheaf
