#pragma once

// Finds a job's member functions and their types.

#include <concepts>
#include <tuple>
#include <type_traits>

#include "sheaf/task.hpp"

namespace sheaf::detail {

template <class Result, class... Parameters>
std::tuple<std::remove_cvref_t<Parameters>...>* parameters_of(Result (*)(Parameters...));
template <class Result, class Owner, class... Parameters>
std::tuple<std::remove_cvref_t<Parameters>...>* parameters_of(Result (Owner::*)(Parameters...));
template <class Result, class Owner, class... Parameters>
std::tuple<std::remove_cvref_t<Parameters>...>* parameters_of(Result (Owner::*)(Parameters...)
                                                                  const);

template <class Function>
using Parameters = std::remove_pointer_t<decltype(parameters_of(std::declval<Function>()))>;

template <class Function, std::size_t Index>
using Parameter = std::tuple_element_t<Index, Parameters<Function>>;

/// Naming a member of Beside<T> is ambiguous exactly when T has one of that name, whatever its
/// signature or access. So a hook that cannot be called is an error, and never silently skipped.
struct HookNames {
  int start, start_file, finish_file, finish, declare, prepare;
};

template <class T>
struct Beside : T, HookNames {};

// A member's name cannot be a template argument.
#define SHEAF_DEFINE_HOOK(hook, takes)                                              \
  template <class T>                                                                \
  concept has_##hook = (std::is_final_v<T> && requires { &T::hook; }) ||            \
                       (!std::is_final_v<T> && !requires { &Beside<T>::hook; });    \
                                                                                    \
  template <class T, class Context>                                                 \
  void call_##hook([[maybe_unused]] T& object, [[maybe_unused]] Context& context) { \
    if constexpr (requires { object.hook(context); }) {                             \
      object.hook(context);                                                         \
    } else if constexpr (requires { object.hook(); }) {                             \
      object.hook();                                                                \
    } else {                                                                        \
      static_assert(!has_##hook<T>, "`" #hook "` must be public, and take " takes); \
    }                                                                               \
  }

SHEAF_DEFINE_HOOK(start, "the Emit& or nothing")
SHEAF_DEFINE_HOOK(start_file, "the Emit& or nothing")
SHEAF_DEFINE_HOOK(finish_file, "the Emit& or nothing")
SHEAF_DEFINE_HOOK(finish, "the Emit& or nothing")
SHEAF_DEFINE_HOOK(declare, "a sheaf::Flags&")
SHEAF_DEFINE_HOOK(prepare, "a sheaf::Setup&")
#undef SHEAF_DEFINE_HOOK

template <class T>
concept has_hooks = has_start<T> || has_start_file<T> || has_finish_file<T> || has_finish<T>;

template <class T>
concept declares_stateless = T::stateless;

template <class T>
concept declares_whole_directory = T::whole_directory;

template <class T>
concept declares_any_order = T::any_order;

template <class T>
concept declares_grouping =
    (requires { &T::group_by; } && !std::is_member_pointer_v<decltype(&T::group_by)>) ||
    (requires { &T::partition; } && !std::is_member_pointer_v<decltype(&T::partition)>);

/// 0 for a mapper that declares none.
template <class T>
inline constexpr std::size_t group_by_of = 0;

template <class T>
  requires requires { T::group_by; }
inline constexpr std::size_t group_by_of<T> = T::group_by;

struct NoSettings {};

template <class T>
struct SettingsOf {
  using type = NoSettings;
};

template <class T>
  requires requires { typename T::Settings; }
struct SettingsOf<T> {
  using type = typename T::Settings;
};

/// A fresh mapper or reducer, from whichever constructor it has.
template <class T, class Settings>
T construct(const Task& task, const Settings& settings) {
  if constexpr (requires { T{task, settings}; }) {
    return T{task, settings};
  } else if constexpr (requires { T{settings}; }) {
    return T{settings};
  } else if constexpr (requires { T{task}; }) {
    return T{task};
  } else {
    static_assert(std::default_initializable<T>,
                  "a constructor takes (const Task&), (const Settings&), both in that order, or "
                  "nothing");
    return T{};
  }
}

}  // namespace sheaf::detail
