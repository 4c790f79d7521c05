#include "java/submission.hpp"

#include <fmt/format.h>

#include "cli/arguments.hpp"
#include "cli/comparison.hpp"
#include "cli/report.hpp"
#include "cli/summary.hpp"
#include "java/java_program.hpp"
#include "sheaf/formats.hpp"

namespace sheaf::jvm {
namespace {

/// Empty where the usual advice fits Java too.
std::string advice_for(Dependence cause) {
  switch (cause) {
    case Dependence::chance:
      return "Take the time or the seed from the Configuration, or from the data. A key class "
             "needs a hashCode of its own.";
    case Dependence::static_state:
      return "Tasks must not pass data through files or system properties.";
    case Dependence::splits:
      return "Work that spans splits belongs in the reducer. If the mapper needs just all of one "
             "directory, run it with --split directory.";
    case Dependence::value_order:
      return "Hadoop does not order a key's values. Put what must be in order into the key, and "
             "set a grouping comparator and a partitioner, for a secondary sort.";
    case Dependence::combining:
      return "Hadoop may run a combiner any number of times, or not at all. It must be associative "
             "and commutative: for a mean, carry a sum and a count.";
    case Dependence::parts:
      return "The partitioner must send the keys of a group to one reducer, and a reducer must "
             "start afresh at each group. If each part is meant to have a summary, check with one "
             "reducer.";
    default: return "";
  }
}

class Submission {
 public:
  Submission(jobject job, Invocation& invocation)
      : job_(keep(job)),
        settings_(invocation.settings),
        registry_(invocation.registry),
        console_(invocation.console),
        options_(invocation.options),
        input_(job, registry_) {
    Frame java;
    const std::vector<std::string> facts =
        java.texts_of(java.call<jobjectArray>(job, "describe", "()[[B"));
    name_ = facts.at(0);
    output_ = facts.at(1);
    options_.reducers = static_cast<std::uint32_t>(java.call<jint>(job, "reducers", "()I"));
    options_.make_input = std::bind_front(&JavaInput::source, &input_);
    if (const std::string& why_shared = facts.at(2); !why_shared.empty()) {
      console_.note("the tasks share the driver's statics and run one at a time, because " +
                    why_shared);
      options_.threads = 1;
      shares_statics_ = true;
    }
  }

  void run() {
    if (shares_statics_ && (settings_.checks || settings_.benches)) {
      skip_trials("they would change the statics that it shares with its driver");
    } else {
      if (settings_.checks) check_job();
      if (settings_.benches) bench_job();
    }

    Profile profile;
    std::uint64_t input_bytes = 0;
    options_.on_plan = [&](const Plan& plan) {
      input_bytes = plan.listing.bytes();
      if (console_.is_verbose()) cli::log_plan(plan, console_);
      if (!settings_.report.empty()) profile.note_plan(plan);
      Frame().call(job_.get(), "setUpOutput", "()V");
    };
    Result result = sheaf::run(job_for({job_, input_, Purpose::output}), options_, registry_);
    commit(result);
    cli::log_result(result, console_);
    summarise(result, input_bytes);
    if (settings_.report.empty() || has_report_) return;
    profile.note_result(result);
    write_report(cli::report_json(name_, options_.split, profile, nullptr));
  }

 private:
  Job job_for(JavaProgram program) const {
    return {name_, {Step(std::make_unique<JavaProgram>(std::move(program)))}};
  }

  /// Through Java's stream, so that it keeps its place among what the program prints.
  void print(const std::string& text) const {
    Frame java;
    java.call(job_.get(), "print", "([B)V", java.array_of(text));
  }

  void skip_trials(std::string_view reason) const {
    console_.warn(fmt::format("the job {} gets no trials, because {}", excerpt(name_), reason));
  }

  /// Only the splits that the job could meet, if its files were larger or smaller.
  CheckOptions changes_for_own_splits() const {
    CheckOptions how = settings_.checking;
    how.baseline = "file";
    how.strategies.clear();
    if (options_.split != "file" && input_.may_be_cut()) how.strategies.emplace_back("size");
    if (options_.split == "combine" ||
        (options_.split == cli::own_splits && input_.may_be_combined()))
      how.strategies.emplace_back("combine");
    return how;
  }

  void check_job() {
    const bool keeps_directories =
        !input_.has_files() || options_.split == "directory" || options_.split == "pack";
    const JavaProgram program(job_, input_, Purpose::check, keeps_directories);
    Options options = options_;
    options.make_input = [&](const Options& planned) {
      return input_.sample(planned, program.begin(planned, Purpose::check),
                           settings_.checking.most_records);
    };
    console_.note(fmt::format("checking the job {}", excerpt(name_)));
    CheckOptions how = keeps_directories ? settings_.checking : changes_for_own_splits();
    how.on_step = [this](const std::string& step) { console_.show_status(step); };
    CheckReport report;
    try {
      report = check(job_for(program), options, registry_, how);
    } catch (const NothingToCheck&) {
      skip_trials("its input is empty");
      return;
    }
    console_.clear_progress();
    for (CheckReport::Finding& finding : report.findings)
      finding.advice = advice_for(finding.cause);
    print(cli::printable(report.text()));
    if (!report) Frame().call(job_.get(), "noteFindings", "()V");
  }

  void bench_job() {
    if (!input_.has_files()) {
      skip_trials("its splits are not stretches of local files, which --bench would regroup");
      return;
    }
    console_.note(fmt::format("timing the job {}", excerpt(name_)));
    CompareOptions how = settings_.comparing;
    how.without_size.emplace_back(cli::own_splits);
    how.baseline = options_.split == cli::own_splits ? cli::own_splits : "directory";
    if (!how.strategies.empty()) how.strategies.push_back(options_.split);
    const Comparison comparison = cli::compare_and_show(job_for({job_, input_, Purpose::time}),
                                                        options_, registry_, how, console_);
    print(cli::comparison_text(comparison, options_));
    has_report_ = !settings_.report.empty();
    if (has_report_) write_report(cli::comparison_json(name_, comparison));
  }

  /// Afterwards the result has Java's counters, and those that only the engine knows.
  void commit(Result& result) const {
    const auto start = std::chrono::steady_clock::now();
    const Counters engine = std::exchange(result.counters, {});
    Frame java;
    java.call(job_.get(), "commit", "(ZJJJ)V", options_.sync ? JNI_TRUE : JNI_FALSE,
              jlong{engine[counter::maps]}, jlong{engine[counter::shuffled_bytes]},
              jlong{engine[counter::spilled]});
    result.seconds.commit +=
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();

    for (const std::string_view name : {counter::maps, counter::reduces, counter::spilled_bytes})
      result.counters.add(name, engine[name]);
    const std::vector<std::string> texts =
        java.texts_of(java.call<jobjectArray>(job_.get(), "counters", "()[[B"));
    for (std::size_t i = 0; i < texts.size(); i += 2) {
      const bool is_own = texts[i].find('.') != std::string::npos;
      if (is_own || counter::is_standard(texts[i]))
        result.counters.add(texts[i], std::stoll(texts[i + 1]));
    }
  }

  void summarise(const Result& result, std::uint64_t input_bytes) const {
    const auto total = [&](std::string_view name) {
      return static_cast<std::uint64_t>(result.counters[name]);
    };
    const std::uint64_t spilled = total(counter::spilled_bytes);
    console_.note(fmt::format("the job {} read {} ({}) in {}", excerpt(name_),
                              cli::counted(total(counter::map_input), "record"),
                              cli::human_size(input_bytes),
                              cli::counted(total(counter::maps), "task")));
    console_.note(fmt::format(
        "wrote {}{} in {:.2f} s{}",
        cli::counted(total(options_.reducers > 0 ? counter::reduce_output : counter::map_output),
                     "record"),
        output_.empty() ? "" : " to " + output_, result.seconds.total(),
        spilled > 0 ? ", spilling " + cli::human_size(spilled) : ""));
  }

  /// A program's later jobs get NAME-2.html and so on.
  void write_report(const std::string& json) const {
    std::string path = settings_.report;
    if (const jint number = Frame().call<jint>(job_.get(), "number", "()I"); number > 1)
      path.insert(path.rfind('.'), fmt::format("-{}", number));
    try {
      cli::write_report(path, json, *options_.files);
    } catch (const SystemError& error) {
      console_.warn(error.what());  // The job has succeeded all the same.
    }
  }

  Object job_;
  const cli::JarSettings& settings_;
  const Registry& registry_;
  cli::Console& console_;
  Options options_;
  JavaInput input_;
  std::string name_;
  std::string output_;
  bool shares_statics_ = false;
  bool has_report_ = false;
};

}  // namespace

Invocation::Invocation(std::span<const std::string> arguments) : registry(standard_registry()) {
  Flags flags;
  settings.declare(flags, options, registry);
  console.add_flags(flags);
  const std::optional<std::vector<std::string>> operands = cli::parse_arguments(flags, arguments);
  if (!operands || !operands->empty())
    throw UsageError(
        "sheaf.options takes options of `sheaf jar`, as in --split=directory,--threads=4");
  // JavaInput lists each of the job's own splits as a directory.
  registry.strategies.add(cli::own_splits, Strategy(registry.strategies.at("directory")));
  console.attach(options, false);
}

void run_submitted(jobject job, Invocation& invocation) { Submission(job, invocation).run(); }

}  // namespace sheaf::jvm
