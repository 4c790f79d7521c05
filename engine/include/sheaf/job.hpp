#pragma once

// All that a job's source needs. docs/writing-jobs.md is the guide.

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "sheaf/detail/job.hpp"
#include "sheaf/detail/typed_program.hpp"
#include "sheaf/scan.hpp"

namespace sheaf {

template <class Mapper, class Reducer = void>
Job job(std::string name, typename detail::SettingsOf<Mapper>::type settings = {}) {
  detail::Stage stage;
  stage.add(std::make_unique<detail::TypedProgram<Mapper, Reducer>>(std::move(settings)));
  return {std::move(name), {std::move(stage)}};
}

/// One reducer behind a mapper for each input. Each mapper names its own, as in
/// `static constexpr const char* input = "orders"`, and inputs are then given as orders=PATH.
/// Values reach the reducer in the order of the mappers.
template <class Reducer, class First, class... Others>
Job join(std::string name) {
  static_assert((std::same_as<typename detail::MapTypes<First>::Emitter,
                              typename detail::MapTypes<Others>::Emitter> &&
                 ...),
                "the mappers of a join take the same type of Emit");
  static_assert(((requires { First::input; }) && ... && (requires { Others::input; })),
                "each mapper of a join needs `static constexpr const char* input`");
  detail::Stage stage;
  stage.add(std::make_unique<detail::TypedProgram<First, Reducer>>());
  (stage.add(std::make_unique<detail::TypedProgram<Others, void>>()), ...);
  return {std::move(name), {std::move(stage)}};
}

/// Jobs in a row. Each mapper after the first takes a `const std::pair<Key, Value>&` of the types
/// that the job before it writes.
Job chain(std::string name, const std::vector<Job>& jobs);

}  // namespace sheaf
