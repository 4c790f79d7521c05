#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sheaf/program.hpp"
#include "sheaf/writable_text.hpp"
#include "streaming/child.hpp"
#include "streaming/key_specs.hpp"

namespace sheaf::streaming {

/// Where a line's key ends.
struct LineForm {
  std::string separator = "\t";
  std::size_t key_fields = 1;

  /// The key, and the rest with its separator. With too few fields, all is key.
  std::pair<std::string_view, std::string_view> cut(std::string_view line) const;
};

/// A stream job, from the flags of `run stream` or from Hadoop's.
struct StreamSettings {
  std::string mapper;  // Empty, with Hadoop's manners: pairs pass through.
  std::string combiner;
  std::string reducer;  // Empty: pairs pass through. "aggregate" is built in.

  /// Each is "csv", "jsonl" or empty.
  std::string feed;
  std::string prints;
  std::string printed_columns;

  bool with_filename = false;
  bool paths = false;
  bool whole_directory = false;
  LineForm map_output;
  LineForm reduce_output;
  std::optional<std::string> partition_by;
  std::optional<std::string> sort_by;
  std::optional<std::string> key_field_separator;
  std::vector<std::string> variables;  // Each NAME=VALUE.
  ChildRules rules;

  /// Hadoop's manners: no shell, a separator on every line, and a CR ends a line too.
  struct Hadoop {
    enum class Feed : std::uint8_t {
      line,
      offset_and_line,
      key_and_value,
      writables,
      writables_as_text
    };

    Feed feed = Feed::line;
    std::string input_separator = "\t";  // In the input's own lines.
    std::string map_input_separator = "\t";
    std::string reduce_input_separator = "\t";
    std::string output_separator = "\t";
    bool discards_output = false;
    std::map<std::string, std::string> files;  // By their names in the working directory.
  };
  std::optional<Hadoop> hadoop;

  // Set by prepare().
  std::optional<KeySpecs> partition_specs;
  std::optional<KeySpecs> sort_specs;
  Type record_type;                          // Not text: the mapper is fed JSON or CSV.
  std::vector<WritableText> writables;       // The key and the value, where those are fed instead.
  std::array<process::Command, 3> commands;  // For each Role.
  std::uint32_t reducers = 0;
  bool writes_text = true;
  bool keeps_cr = false;
  bool feeds_each_line = false;
  bool is_cached = false;
  bool is_traced = false;
  std::string working_directory;
  std::string current_directory;
  std::vector<std::string> environment;
  std::shared_ptr<process::Supervisor> supervisor;

  bool aggregates() const { return reducer == "aggregate"; }

  /// Whether the mapper prints the table that is written, so that nothing is sorted.
  bool mapper_prints_table() const { return !prints.empty() && reducer.empty(); }
  Type printed_type() const;

  void declare(Flags& flags);
  void prepare(Setup& setup);

  std::uint32_t part_of(std::string_view key, std::uint32_t parts) const;

  enum class Role : std::uint8_t { mapper, combiner, reducer };
  std::unique_ptr<Child> start(Role role, const Task& task, Child::OnOutput on_output) const;

 private:
  void refuse_unused_flags(const Options& options) const;
  void check_table_flags() const;
  void prepare_commands(Setup& setup);
  void prepare_input(Setup& setup);
};

Job stream_job(StreamSettings settings = {});

}  // namespace sheaf::streaming
