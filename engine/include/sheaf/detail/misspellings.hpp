#pragma once

// Makes a compile error of a hook or declaration that sheaf would never look at.
// docs/writing-jobs.md lists the names.

#include "sheaf/detail/hooks.hpp"
#include "sheaf/flags.hpp"
#include "sheaf/setup.hpp"

namespace sheaf::detail {

// Beside the real hook, or with other parameters, such a function is the job's own helper.
#define SHEAF_REFUSE_HOOK(wrong, right)                                        \
  static_assert(has_##right<T> || !(                                           \
                                      requires(T& own, Context& context) {     \
                                        own.wrong(context);                    \
                                      } || requires(T& own) { own.wrong(); }), \
                "`" #wrong "` would never be called: the hook is named `" #right "`")

#define SHEAF_REFUSE_DECLARATION(wrong, right)                                    \
  static_assert(                                                                  \
      requires { &T::right; } ||                                                  \
          !requires { requires !std::is_member_pointer_v<decltype(&T::wrong)>; }, \
      "`" #wrong "` would have no effect: the declaration is named `" #right "`")

template <class T, class Context>
void refuse_misspelt_hooks() {
  SHEAF_REFUSE_HOOK(Start, start);
  SHEAF_REFUSE_HOOK(onStart, start);
  SHEAF_REFUSE_HOOK(on_start, start);
  SHEAF_REFUSE_HOOK(setup, start);
  SHEAF_REFUSE_HOOK(setUp, start);
  SHEAF_REFUSE_HOOK(configure, start);
  SHEAF_REFUSE_HOOK(Finish, finish);
  SHEAF_REFUSE_HOOK(onFinish, finish);
  SHEAF_REFUSE_HOOK(on_finish, finish);
  SHEAF_REFUSE_HOOK(finalize, finish);
  SHEAF_REFUSE_HOOK(cleanup, finish);
  SHEAF_REFUSE_HOOK(Cleanup, finish);
  SHEAF_REFUSE_HOOK(teardown, finish);
  SHEAF_REFUSE_HOOK(tearDown, finish);
  SHEAF_REFUSE_HOOK(close, finish);
  SHEAF_REFUSE_HOOK(Close, finish);
  SHEAF_REFUSE_HOOK(startFile, start_file);
  SHEAF_REFUSE_HOOK(StartFile, start_file);
  SHEAF_REFUSE_HOOK(startfile, start_file);
  SHEAF_REFUSE_HOOK(begin_file, start_file);
  SHEAF_REFUSE_HOOK(finishFile, finish_file);
  SHEAF_REFUSE_HOOK(FinishFile, finish_file);
  SHEAF_REFUSE_HOOK(finishfile, finish_file);
  SHEAF_REFUSE_HOOK(end_file, finish_file);

  static_assert(
      requires { &T::map; } || !(has_start_file<T> || has_finish_file<T>),
      "a reducer has no files, so `start_file` and `finish_file` would never be called");
}

template <class T>
void refuse_misspelt_declarations() {
  SHEAF_REFUSE_DECLARATION(wholeDirectory, whole_directory);
  SHEAF_REFUSE_DECLARATION(WholeDirectory, whole_directory);
  SHEAF_REFUSE_DECLARATION(whole_directories, whole_directory);
  SHEAF_REFUSE_DECLARATION(whole_dir, whole_directory);
  SHEAF_REFUSE_DECLARATION(groupBy, group_by);
  SHEAF_REFUSE_DECLARATION(GroupBy, group_by);
  SHEAF_REFUSE_DECLARATION(groupby, group_by);
  SHEAF_REFUSE_DECLARATION(Partition, partition);
  SHEAF_REFUSE_DECLARATION(partitioner, partition);
  SHEAF_REFUSE_DECLARATION(getPartition, partition);

  static_assert(
      requires { typename T::Combiner; } || !requires { typename T::combiner; },
      "`combiner` would have no effect: the declaration is named `Combiner`");
  static_assert(
      !requires(T& own, Flags& flags) { own.declare(flags); } &&
          !requires(T& own, Setup& setup) { own.prepare(setup); },
      "`declare` and `prepare` belong in the mapper's `Settings`");
}

template <class T>
void refuse_misspelt_settings() {
  {
    using Context = Flags;
    SHEAF_REFUSE_HOOK(Declare, declare);
  }
  using Context = Setup;
  SHEAF_REFUSE_HOOK(Prepare, prepare);
  SHEAF_REFUSE_HOOK(setup, prepare);
}

#undef SHEAF_REFUSE_HOOK
#undef SHEAF_REFUSE_DECLARATION

}  // namespace sheaf::detail
