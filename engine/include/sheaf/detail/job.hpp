#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sheaf/detail/program.hpp"

namespace sheaf {

namespace detail {

/// One shuffle, with a program for each input. The first one's reducer is the stage's.
class Stage {
 public:
  Stage() = default;
  Stage(const Stage& other) {
    for (const auto& program : other.programs_) add(program->clone());
  }
  Stage(Stage&&) noexcept = default;
  Stage& operator=(Stage other) noexcept {
    programs_.swap(other.programs_);
    return *this;
  }
  ~Stage() = default;

  void add(std::unique_ptr<Program> program) { programs_.push_back(std::move(program)); }
  const std::vector<std::unique_ptr<Program>>& programs() const { return programs_; }

 private:
  std::vector<std::unique_ptr<Program>> programs_;
};

}  // namespace detail

/// What job(), join() and chain() make. A copy has settings of its own.
struct Job {
  std::string name;
  std::vector<detail::Stage> stages;
  std::string summary{};
  std::string example{};
  /// The flags that made the settings, if declare() was used. A cache knows the settings by them.
  std::optional<std::vector<std::string>> arguments{};

  /// For --help: one line, and the arguments of a typical run.
  Job describe(std::string what, std::string typical = "") && {
    summary = std::move(what);
    example = std::move(typical);
    return std::move(*this);
  }

  /// Binds the settings to flags. The job must stay in place until they are parsed.
  void declare(Flags& flags);
};

}  // namespace sheaf
