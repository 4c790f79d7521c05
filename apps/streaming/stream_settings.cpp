#include "streaming/stream_settings.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <boost/filesystem/operations.hpp>
#include <cstdlib>
#include <ranges>

#include "sheaf/scan.hpp"
#include "sheaf/table_text.hpp"
#include "streaming/command_words.hpp"
#include "streaming/dependencies.hpp"

namespace sheaf::streaming {
namespace {

namespace fs = boost::filesystem;
using Role = StreamSettings::Role;

/// Set for each task, so never inherited: an outer job's values would be wrong here.
constexpr auto task_variables = std::to_array<std::string_view>(
    {"SHEAF_DIRECTORY", "SHEAF_TASK", "mapreduce_map_input_file", "map_input_file",
     "mapreduce_map_input_start", "map_input_start", "mapreduce_map_input_length",
     "map_input_length", "mapreduce_task_id", "mapred_tip_id", "mapreduce_task_attempt_id",
     "mapred_task_id", "mapreduce_task_partition", "mapred_task_partition", "mapreduce_task_ismap",
     "mapred_task_is_map", "mapreduce_task_output_dir", "mapred_work_output_dir"});

std::vector<std::string> environment_of(const std::vector<std::string>& variables,
                                        std::uint32_t reducers) {
  std::map<std::string, std::string> all;
  const auto set = [&](std::string_view entry) {
    all[std::string(entry.substr(0, entry.find('=')))] = entry;
  };
  for (const std::string& entry : process::current_environment()) set(entry);
  for (const char* name : {"mapreduce_job_id", "mapred_job_id"})
    set(fmt::format("{}=job_local0_0001", name));
  for (const std::string& entry : variables) {
    if (entry.find('=') == std::string::npos || entry.starts_with('='))
      throw UsageError(excerpt(entry) + " is not NAME=VALUE");
    set(entry);
  }
  for (const char* name : {"mapreduce_job_reduces", "mapred_reduce_tasks"})
    set(fmt::format("{}={}", name, reducers));
  std::vector<std::string> entries;
  for (auto& [name, entry] : all) {
    if (std::ranges::count(task_variables, name) == 0) entries.push_back(std::move(entry));
  }
  return entries;
}

/// Where a mapper's output may be reused, it is not told its number, which another run would
/// change.
std::vector<std::string> variables_of(const Task& task, Role role, const StreamSettings& settings) {
  const char phase = role == Role::reducer ? 'r' : 'm';
  std::vector<std::string> entries;
  const auto set = [&](std::string_view name, std::string_view old_name, const auto& value) {
    for (const std::string_view each : {name, old_name})
      entries.push_back(fmt::format("{}={}", each, value));
  };
  if (role == Role::reducer || !settings.is_cached) {
    entries.push_back(fmt::format("SHEAF_TASK={}", task.index()));
    set("mapreduce_task_id", "mapred_tip_id",
        fmt::format("task_local0_0001_{}_{:06}", phase, task.index()));
    set("mapreduce_task_attempt_id", "mapred_task_id",
        fmt::format("attempt_local0_0001_{}_{:06}_0", phase, task.index()));
    set("mapreduce_task_partition", "mapred_task_partition", task.index());
  }
  set("mapreduce_task_ismap", "mapred_task_is_map", phase == 'm');
  if (const std::string& directory = task.make_work_directory(); !directory.empty())
    set("mapreduce_task_output_dir", "mapred_work_output_dir", "file:" + directory);
  if (role == Role::mapper) entries.push_back("SHEAF_DIRECTORY=" + task.common_directory());
  if (const std::optional<Input::Range> range = task.only_range(); range && task.file() != "-") {
    set("mapreduce_map_input_file", "map_input_file",
        "file:" + fs::absolute(task.file(), settings.current_directory).string());
    set("mapreduce_map_input_start", "map_input_start", range->begin);
    set("mapreduce_map_input_length", "map_input_length", range->end - range->begin);
  }
  return entries;
}

std::string make_private_directory() {
  std::string directory = (fs::temp_directory_path() / "sheaf-files-XXXXXX").string();
  if (::mkdtemp(directory.data()) == nullptr) throw SystemError("create", directory, errno);
  return directory;
}

/// Each is executable there, as in Hadoop.
void ship(const std::map<std::string, std::string>& files, const std::string& directory) {
  for (const auto& [name, path] : files) {
    boost::system::error_code error;
    const fs::path copy = fs::path(directory) / name;
    const fs::file_status status = fs::status(path, error);
    if (!error && (fs::is_directory(status) || (status.permissions() & fs::owner_exe) != 0 ||
                   fs::file_size(path, error) > mib)) {
      fs::create_symlink(fs::absolute(path), copy, error);
    } else if (!error && fs::copy_file(path, copy, error)) {
      fs::permissions(copy, fs::owner_all, error);
    }
    if (error) throw SystemError("ship", path, error.value());
  }
}

/// Hadoop looks in the working directory before PATH, and first of all for a class.
std::vector<std::string> find_hadoop_command(std::string_view role, const std::string& command,
                                             const std::string& directory) {
  std::vector<std::string> words = hadoop_words(command);
  if (words.empty()) throw UsageError(fmt::format("the {} is empty", role));
  const fs::path own = fs::absolute(words.front(), directory);
  if (::access(own.c_str(), X_OK) == 0 && !fs::is_directory(own)) {
    words.front() = own.string();
  } else if (RE2::FullMatch(command, R"(([a-zA-Z_]\w*\.)*[A-Z][\w$]+)") && !fs::exists(own) &&
             find_program(command).empty()) {
    throw UsageError(fmt::format(
        "the {} {} is no program, and looks like a Java class. sheaf streaming runs only commands",
        role, excerpt(command)));
  }
  return words;
}

constexpr std::array role_names{"mapper", "combiner", "reducer"};

}  // namespace

std::pair<std::string_view, std::string_view> LineForm::cut(std::string_view line) const {
  std::size_t end = 0;
  for (std::size_t field = 0; field < key_fields; ++field) {
    const std::size_t from = field == 0 ? 0 : end + separator.size();
    const std::size_t found =
        separator.size() == 1 ? scanner().find_either(line.substr(from), separator[0], separator[0])
                              : line.substr(from).find(separator);
    if (found == std::string_view::npos) return {line, {}};
    end = from + found;
  }
  return {line.substr(0, end), line.substr(end)};
}

void StreamSettings::declare(Flags& flags) {
  flags.add("--mapper", "COMMAND", mapper,
            "A shell command, run once for each task. It prints key, TAB, value. Default: cat");
  flags
      .add("--combiner", "COMMAND", combiner,
           "Run on sorted stretches of map output, any number of times")
      .after_map();
  flags
      .add("--reducer", "COMMAND", reducer,
           "Run once for each part, on its sorted lines; or `aggregate`")
      .after_map();
  flags.add("--feed", "FORMAT", feed,
            "Read the input as records, and give them to the mapper as csv or jsonl");
  flags.add("--prints", "FORMAT", prints,
            "The reducer, or else the mapper, prints csv or jsonl, whose fields are written");
  flags
      .add("--printed-columns", "NAME,...", printed_columns,
           "The columns for --writer csv, where the printed records have different fields")
      .after_map();
  flags.add_switch("--with-filename", with_filename,
                   "Put the file's path and a TAB before each line of input");
  flags.add_switch("--paths", paths,
                   "Give the mapper the paths of its files, one a line, and not their contents");
  flags.add_switch("--whole-directory", whole_directory,
                   "The mapper needs each directory whole and alone");
  flags.add("--key-fields", "N", map_output.key_fields,
            "How many leading fields of a mapper's line are its key. Default: 1");
  flags.add("--field-separator", "TEXT", map_output.separator, "Between fields. Default: TAB");
  flags.add("--partition-by", "SPEC", partition_by,
            "The key fields that choose the part, as in -k1,1");
  flags.add("--sort-by", "SPEC", sort_by, "The order of keys, as in '-k1,1 -k2,2nr'");
  flags.add("--env", "NAME=VALUE", variables, "For the commands");
  flags
      .add("--task-timeout", "SECONDS", rules.timeout,
           "Fail the job if one process runs for longer")
      .after_map();
}

void StreamSettings::refuse_unused_flags(const Options& options) const {
  if (paths && with_filename)
    throw UsageError("--paths gives the mapper no lines, so it takes no --with-filename");
  if (options.reducers > 0) return;
  for (const auto& [flag, is_given] : {std::pair("--reducer", !reducer.empty()),
                                       {"--combiner", !combiner.empty()},
                                       {"--sort-by", sort_by.has_value()},
                                       {"--partition-by", partition_by.has_value()}}) {
    if (is_given)
      throw UsageError(
          fmt::format("--reducers 0 runs no reducer and sorts nothing, so it takes no {}", flag));
  }
}

void StreamSettings::check_table_flags() const {
  for (const auto& [flag, format] : {std::pair("--feed", feed), {"--prints", prints}}) {
    if (!format.empty() && format != "csv" && format != "jsonl")
      throw UsageError(fmt::format("{} takes csv or jsonl, and not {}", flag, excerpt(format)));
  }
  if (!feed.empty() && (paths || with_filename))
    throw UsageError("--feed gives the mapper a table, so it takes no --paths or --with-filename");
  if (!printed_columns.empty() && prints.empty())
    throw UsageError("--printed-columns goes with --prints");
  if (!prints.empty() && aggregates())
    throw UsageError("--reducer aggregate prints keys and values, so it takes no --prints");
  if (mapper_prints_table() &&
      (!combiner.empty() || sort_by || partition_by || map_output.key_fields > 1)) {
    throw UsageError(
        "with --prints and no reducer, the mapper's rows are written in their order, so they take "
        "no "
        "--combiner, --sort-by, --partition-by or --key-fields");
  }
}

Type StreamSettings::printed_type() const {
  std::vector<std::string> columns;
  for (const auto name : std::views::split(printed_columns, ','))
    columns.emplace_back(name.begin(), name.end());
  return json_record_type(std::move(columns));
}

void StreamSettings::prepare_commands(Setup& setup) {
  const Options& options = setup.options();
  current_directory = options.files->resolve(".");
  environment = environment_of(variables, reducers);
  is_cached = !options.cache.empty();

  const auto facts = std::make_shared<process::FileFacts>(options);
  if (hadoop && !hadoop->files.empty()) working_directory = make_private_directory();
  supervisor = std::make_shared<process::Supervisor>(
      *facts, working_directory, options.threads > 0 ? options.threads : usable_cores());
  if (hadoop) ship(hadoop->files, working_directory);
  if (is_cached) prepare_for_cache(*this, facts, setup);

  for (std::size_t role = 0; const std::string& command : {mapper, combiner, reducer}) {
    if (!command.empty()) {
      process::Command& own = commands.at(role) = {
          hadoop ? find_hadoop_command(
                       role_names.at(role), command,
                       working_directory.empty() ? current_directory : working_directory)
                 : shell_words(command),
          environment, working_directory};
      // PATH is searched once, unless a cache must see the places where the program is not.
      if (!is_cached && working_directory.empty() &&
          own.arguments.front().find('/') == std::string::npos)
        own.program = find_program(own.arguments.front());
    }
    ++role;
  }
}

void StreamSettings::prepare_input(Setup& setup) {
  using Feed = Hadoop::Feed;
  if (hadoop && hadoop->feed >= Feed::writables) {
    const Type pairs = setup.read_records({}).record_type();
    if (!pairs.layout) return;  // Every file is empty.
    for (const auto side : {WritableText::Side::key, WritableText::Side::value}) {
      const WritableText& text =
          writables.emplace_back(pairs, side, hadoop->feed == Feed::writables);
      if (mapper.empty() && hadoop->feed == Feed::writables && !text.is_text()) {
        throw UsageError(
            "the identity mapper needs keys and values of class Text; use "
            "SequenceFileAsTextInputFormat");
      }
    }
    return;
  }

  if (paths) {
    setup.read_nothing();
    record_type = {Kind::text};
    return;
  }

  if (!feed.empty()) {
    record_type = setup.read({.bytes = {Kind::record}, .only_cells = feed == "csv"}).record_type();
    if (record_type.kind != Kind::record)
      throw UsageError(
          "--feed needs records with fields; name their format with --reader or --schema");
    return;
  }

  if (setup.options().settings.has("select")) {
    record_type = setup.read_records({}).record_type();
    return;
  }

  const bool in_blocks = !with_filename && (!hadoop || hadoop->feed == Feed::line);
  record_type = setup.read({.joins_lines = in_blocks}).record_type();
  if (hadoop || setup.options().reader == "keyvalue") {
    record_type = {Kind::text};
  } else if (record_type.kind != Kind::text) {
    setup.read_records({});
  }
}

void StreamSettings::prepare(Setup& setup) {
  const Options& options = setup.options();
  if (map_output.key_fields == 0 || reduce_output.key_fields == 0 || map_output.separator.empty() ||
      reduce_output.separator.empty()) {
    throw UsageError("a key needs at least one field, and a separator that is not empty");
  }
  if (!hadoop) {
    if (mapper.empty()) mapper = "cat";
    if (map_output.separator == "\\t") map_output.separator = "\t";
    reduce_output.separator = map_output.separator;
    refuse_unused_flags(options);
    check_table_flags();
  }
  const std::string separator = key_field_separator.value_or(map_output.separator);
  if (partition_by) partition_specs.emplace(*partition_by, separator);
  if (sort_by) sort_specs.emplace(*sort_by, separator);
  for (const auto& [flag, specs] :
       {std::pair("--partition-by", &partition_specs), std::pair("--sort-by", &sort_specs)}) {
    if (!hadoop && *specs && (*specs)->last_start() > map_output.key_fields) {
      throw UsageError(
          fmt::format("{0} names field {1}, which is not part of the key; add --key-fields {1}",
                      flag, (*specs)->last_start()));
    }
  }
  reducers = options.reducers;
  writes_text = options.writer == "text";
  keeps_cr = options.settings.text("delimiter") == "\n";
  rules.log = options.on_log;
  rules.longest_line = std::clamp(setup.memory() / 4, 4 * mib, max_record_size);
  prepare_commands(setup);
  prepare_input(setup);
  feeds_each_line =
      record_type.kind == Kind::text && writables.empty() &&
      std::ranges::none_of(std::array{"where", "skip-rows", "delimiter"},
                           [&](const char* name) { return options.settings.has(name); });

  setup.working_bytes = Child::buffer_bytes;
}

std::uint32_t StreamSettings::part_of(std::string_view key, std::uint32_t parts) const {
  return hadoop_partition(
      partition_specs ? partition_specs->hash(key) : hadoop_hash(Kind::text, key), parts);
}

std::unique_ptr<Child> StreamSettings::start(Role role, const Task& task,
                                             Child::OnOutput on_output) const {
  const auto number = static_cast<std::size_t>(role);
  std::string title = fmt::format("the {} `{}`", role_names.at(number),
                                  *std::array{&mapper, &combiner, &reducer}.at(number));
  if (role == Role::mapper)
    title +=
        fmt::format(" of task {}({})", is_cached ? "" : fmt::format("{} ", task.index()),
                    task.directory().empty() || task.only_range() ? task.file() : task.directory());
  if (role == Role::reducer) title += fmt::format(" of part {}", task.index());

  process::Command command = commands.at(number);
  std::ranges::move(variables_of(task, role, *this), std::back_inserter(command.environment));
  const auto launch = [&](const process::Streams& streams) {
    return supervisor->start(command, streams, is_traced && role == Role::mapper);
  };
  return std::make_unique<Child>(std::move(title), launch, rules, task, std::move(on_output));
}

}  // namespace sheaf::streaming
