#pragma once

// The only code that is compiled for each job: its map loop and its reduce loop.

#include <memory>
#include <type_traits>

#include "sheaf/detail/hooks.hpp"
#include "sheaf/detail/input_as.hpp"
#include "sheaf/detail/misspellings.hpp"
#include "sheaf/emit.hpp"
#include "sheaf/program.hpp"
#include "sheaf/values.hpp"

namespace sheaf::detail {

/// The Emit that `Function` takes after `Leading` other parameters, or else that of T::finish.
template <class T, class Function, std::size_t Leading>
auto* find_emit() {
  if constexpr (std::tuple_size_v<Parameters<Function>> > Leading) {
    return static_cast<Parameter<Function, Leading>*>(nullptr);
  } else if constexpr (requires { typename Parameter<decltype(&T::finish), 0>; }) {
    return static_cast<Parameter<decltype(&T::finish), 0>*>(nullptr);
  } else {
    static_assert(requires { &T::finish_file; }, "no member takes a sheaf::Emit<Key, Value>&");
    return static_cast<Parameter<decltype(&T::finish_file), 0>*>(nullptr);
  }
}

/// Whether a parameter of type `To` keeps all of a `From`, part by part.
template <class From, class To>
constexpr bool is_lossless() {
  if constexpr (std::integral<From> && std::floating_point<To>) {
    return std::numeric_limits<From>::digits <= std::numeric_limits<To>::digits;
  } else if constexpr (std::is_arithmetic_v<From> && std::is_arithmetic_v<To>) {
    return requires(From from) { To{from}; };
  } else if constexpr (requires {
                         requires std::tuple_size<From>::value == std::tuple_size<To>::value;
                       }) {
    return []<std::size_t... I>(std::index_sequence<I...>) {
      return (is_lossless<std::tuple_element_t<I, From>, std::tuple_element_t<I, To>>() && ...);
    }(std::make_index_sequence<std::tuple_size_v<From>>());
  }
  return true;
}

template <class Mapper>
struct MapTypes {
  static_assert(requires { &Mapper::map; }, "a job needs one public function named `map`");
  using Function = decltype(&Mapper::map);
  using Input = Parameter<Function, 0>;
  using Emitter = std::remove_pointer_t<decltype(find_emit<Mapper, Function, 1>())>;
  using Key = typename Emitter::Key;
  static constexpr bool folds = !std::is_void_v<typename Emitter::Folding>;
};

template <class Reducer>
struct ReduceTypes {
  static_assert(requires { &Reducer::reduce; }, "a reducer needs one public function `reduce`");
  using Function = decltype(&Reducer::reduce);
  using Input = Parameter<Function, 1>;
  using Emitter = std::remove_pointer_t<decltype(find_emit<Reducer, Function, 2>())>;
  static_assert(std::is_void_v<typename Emitter::Folding>, "a reducer's Emit takes no fold");
};

template <class Mapper, class Settings>
class TypedMapWorker final : public MapWorker {
  using Types = MapTypes<Mapper>;
  using Emitter = typename Types::Emitter;

 public:
  TypedMapWorker(const Settings& settings, FoldLimits limits)
      : settings_(settings), sink_(limits) {}

  void map(TaskState& state, BatchSource& batches, Collector& output) override {
    sink_.send_to(output);
    Emitter emit(sink_, Task(state));
    auto mapper = construct<Mapper>(emit.task(), settings_);
    InputAs<typename Types::Input> input;
    refuse_misspelt_hooks<Mapper, Emitter>();
    call_start(mapper, emit);
    while (const Batch* batch = batches.next()) {
      if (!batch->starts_file.empty()) {
        if (!state.file.empty()) call_finish_file(mapper, emit);
        state.file = batch->starts_file;
        call_start_file(mapper, emit);
      }
      map_batch(mapper, input, *batch, state, emit);
      state.record = nullptr;
    }
    if (!state.file.empty()) call_finish_file(mapper, emit);
    call_finish(mapper, emit);
  }

  std::uint64_t flush(Collector& output) override {
    sink_.send_to(output);
    if constexpr (Types::folds) return sink_.flush();
    return 0;
  }

 private:
  static constexpr std::ptrdiff_t look_ahead_distance = 8;

  static void call_map(Mapper& mapper, auto&& input, Emitter& emit) {
    if constexpr (std::tuple_size_v<Parameters<typename Types::Function>> == 1) {
      mapper.map(std::forward<decltype(input)>(input));
    } else {
      mapper.map(std::forward<decltype(input)>(input), emit);
    }
  }

  void map_batch(Mapper& mapper, InputAs<typename Types::Input>& input, const Batch& batch,
                 TaskState& state, Emitter& emit) {
    if constexpr (std::same_as<typename Types::Input, Batch>) {
      call_map(mapper, batch, emit);
      if constexpr (Types::folds) sink_.drain();
    } else {
      for (const Batch::Item& item : batch.records) {
        state.record = &item;
        call_map(mapper, input.get(batch, item), emit);
        if constexpr (Types::folds && requires { &Mapper::look_ahead; }) {
          if (sink_.is_beyond_cache() && &batch.records.back() - &item >= look_ahead_distance)
            mapper.look_ahead(input.get(batch, (&item)[look_ahead_distance]), emit);
        }
      }
    }
  }

  const Settings& settings_;
  typename Emitter::Sink sink_;
};

/// What a reducer is given for each group: Values, or the one result of the mapper's fold.
template <class Emitter>
struct GroupValue {
  using Fold = FoldFor<typename Emitter::Folding, typename Emitter::Value>;
  using State = typename Fold::State;
  using Finished = decltype(Fold::finish(std::declval<const State&>()));
  using Value = typename decltype([] {
    if constexpr (requires { typename Fold::Result; }) {
      return std::type_identity<typename Fold::Result>{};
    } else {
      return std::type_identity<Finished>{};
    }
  }())::type;

  static Finished of(Groups& groups) {
    State total(decode<State>(groups.pair().value));
    for (groups.advance(); groups.has_value(); groups.advance()) {
      Fold::merge(total, State(decode<State>(groups.pair().value)));
    }
    return Fold::finish(total);
  }
};

template <class Emitter>
  requires std::is_void_v<typename Emitter::Folding>
struct GroupValue<Emitter> {
  using Value = typename Emitter::Value;
  static Values<Value> of(Groups& groups) { return Values<Value>(groups); }
};

template <class Mapper, class Reducer>
class TypedProgram final : public Program {
  using Types = MapTypes<Mapper>;
  using Key = typename Types::Key;
  using Group = GroupValue<typename Types::Emitter>;

  static_assert(!(declares_stateless<Mapper> && has_hooks<Mapper>),
                "a stateless mapper runs in pieces, so it cannot have start or finish hooks");

 public:
  using Settings = typename SettingsOf<Mapper>::type;

  explicit TypedProgram(Settings settings = {}) : settings_(std::move(settings)) {}

  std::unique_ptr<Program> clone() const override {
    return std::make_unique<TypedProgram>(settings_);
  }

  std::string input_name() const override {
    if constexpr (requires { Mapper::input; }) return Mapper::input;
    return "";
  }

  void declare(Flags& flags) override { call_declare(settings_, flags); }

  PreparedJob prepare(Setup& setup) const override {
    const auto settings = std::make_shared<Settings>(settings_);
    refuse_misspelt_declarations<Mapper>();
    refuse_misspelt_settings<Settings>();
    call_prepare(*settings, setup);

    PreparedJob job;
    job.request = InputAs<typename Types::Input>::request();
    job.has_settings = !std::is_empty_v<Settings>;
    job.stateless = declares_stateless<Mapper>;
    job.whole_directory = declares_whole_directory<Mapper>;
    job.map_worker = [settings](FoldLimits limits) {
      return std::make_unique<TypedMapWorker<Mapper, Settings>>(*settings, limits);
    };
    job.map_key = Encoding<Key>::type();
    job.map_value = Encoding<typename Group::Value>::type();
    if constexpr (requires { Mapper::group_by; }) {
      static_assert(!Types::folds, "a fold works on whole keys, so it cannot go with group_by");
      job.group_by = Mapper::group_by;
    }
    if constexpr (requires { &Mapper::partition; }) {
      job.partitioner = [](std::string_view key, std::uint32_t parts) {
        return static_cast<std::uint32_t>(Mapper::partition(decode<Key>(key), parts));
      };
    }
    if constexpr (Types::folds) job.finish_fold = &finish_fold;
    if constexpr (!std::is_void_v<Reducer>) add_reducer(job, settings);
    if constexpr (requires { typename Mapper::Combiner; }) {
      using Combiner = typename Mapper::Combiner;
      static_assert(std::same_as<typename ReduceTypes<Combiner>::Emitter, typename Types::Emitter>,
                    "a combiner takes the same type of Emit as its mapper, which has no fold");
      job.combine = reduce_with<Combiner>(settings);
      if constexpr (std::is_void_v<Reducer>) job.last_combine = job.combine;
    }
    return job;
  }

 private:
  static void finish_fold(TaskState& /*state*/, Groups& groups, Collector& output) {
    Buffer scratch;
    while (groups.next_group()) {
      const auto total = Group::of(groups);
      output.add(groups.key(), encode<typename Group::Value>(total, scratch));
    }
  }

  static void add_reducer(PreparedJob& job, std::shared_ptr<const Settings> settings) {
    using Reducing = ReduceTypes<Reducer>;
    using Emitter = typename Reducing::Emitter;
    static_assert(
        Types::folds || std::same_as<typename Reducing::Input, Values<typename Group::Value>>,
        "reduce takes the key, then sheaf::Values of the type that map emits");
    static_assert(!(declares_stateless<Reducer> && has_hooks<Reducer>),
                  "a stateless reducer runs in pieces, so it cannot have start or finish hooks");

    static_assert(is_lossless<Key, Parameter<typename Reducing::Function, 0>>(),
                  "the key of reduce is narrower than the key that map emits");
    static_assert(!declares_grouping<Reducer> || declares_grouping<Mapper>,
                  "`group_by` and `partition` belong in the mapper");
    static_assert(
        requires { &Reducer::map; } || !declares_whole_directory<Reducer> ||
            declares_whole_directory<Mapper>,
        "`whole_directory` belongs in the mapper");

    job.ignores_value_order = declares_any_order<Reducer>;
    job.stateless_reducer = declares_stateless<Reducer>;
    job.output_key = Encoding<typename Emitter::Key>::type();
    job.output_value = Encoding<typename Emitter::Value>::type();
    job.reduce = reduce_with<Reducer>(std::move(settings));
  }

  template <class Reducing>
  static Reduce reduce_with(std::shared_ptr<const Settings> settings) {
    return [settings = std::move(settings)](TaskState& state, Groups& groups, Collector& output) {
      using Emitter = typename ReduceTypes<Reducing>::Emitter;
      typename Emitter::Sink sink(FoldLimits{});
      sink.send_to(output);
      Emitter emit(sink, Task(state));
      auto reducer = construct<Reducing>(emit.task(), *settings);
      refuse_misspelt_hooks<Reducing, Emitter>();
      call_start(reducer, emit);
      while (groups.next_group()) {
        const auto key = decode<Key>(groups.key());
        auto values = Group::of(groups);
        if constexpr (std::tuple_size_v<Parameters<typename ReduceTypes<Reducing>::Function>> ==
                      2) {
          reducer.reduce(key, values);
        } else {
          reducer.reduce(key, values, emit);
        }
      }
      call_finish(reducer, emit);
    };
  }

  Settings settings_;
};

}  // namespace sheaf::detail
