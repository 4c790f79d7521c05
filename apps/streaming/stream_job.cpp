// In the shuffle, a line is its key and the rest of it, separator included. Under --sort-by the
// key is the comparator's bytes and then the part's number, and the line's own key goes before the
// rest. Under `aggregate` that key is escaped, and what Aggregator::counted_part gives follows it.

#include "sheaf/formats.hpp"
#include "sheaf/record.hpp"
#include "sheaf/scan.hpp"
#include "sheaf/table_text.hpp"
#include "streaming/aggregators.hpp"
#include "streaming/stream_settings.hpp"

namespace sheaf::streaming {
namespace {

using Role = StreamSettings::Role;

/// Turns what a child prints into pairs, and pairs into what a child reads.
class Protocol {
 public:
  Protocol(const StreamSettings& settings, Collector& output)
      : settings_(settings), output_(output) {}

  /// For a child that prints to the writer or to the shuffle. The protocol must outlive it.
  Child::OnOutput taker(const LineForm& form, bool is_output) {
    if (!is_output || settings_.prints.empty())
      return [this, &form, is_output](std::string_view text, bool) {
        take_printed(text, form, is_output);
      };
    const auto write_record = [this](std::string_view json) { output_.add("", json); };
    table_ = settings_.prints == "csv" ? csv_parser(write_record) : json_lines_parser(write_record);
    return [this](std::string_view text, bool is_last) {
      table_->add(text);
      if (is_last) table_->finish();
    };
  }

  void take_printed(std::string_view text, const LineForm& form, bool is_output) {
    const char other_end = settings_.hadoop ? '\r' : '\n';
    const bool is_as_mapped = form.separator == settings_.map_output.separator;
    while (!text.empty()) {
      const std::size_t end = std::min(scanner().find_either(text, '\n', other_end), text.size());
      std::string_view line = text.substr(0, end);
      text.remove_prefix(std::min(end + (text.substr(end, 2) == "\r\n" ? 2 : 1), text.size()));
      if (line.ends_with('\r') && !settings_.keeps_cr) line.remove_suffix(1);
      const auto [key, rest] = form.cut(line);
      if (is_output) {
        write(key, rest, form);
      } else if (is_as_mapped) {
        shuffle(key, rest);
      } else {
        take_pair(key, value_in(rest, form), false);
      }
    }
  }

  /// For a pair that was not cut at the map's own separator.
  void take_pair(std::string_view key, std::string_view value, bool is_output) {
    rest_.assign(settings_.map_output.separator);
    rest_.append(value);
    if (is_output) {
      write(key, rest_.view(), settings_.map_output);
    } else {
      shuffle(key, rest_.view());
    }
  }

  /// To the writer.
  void write(std::string_view key, std::string_view rest, const LineForm& form) {
    const auto& hadoop = settings_.hadoop;
    if (hadoop && hadoop->discards_output) return;
    if (!settings_.writes_text) {
      output_.add(key, value_in(rest, form));
      return;
    }
    scratch_.assign(key);
    if (hadoop) scratch_.append(hadoop->output_separator);
    scratch_.append(hadoop ? value_in(rest, form) : rest);
    output_.add(scratch_.view(), "");
  }

  /// The key and the rest of the line at which the groups stand. They last until the next call.
  std::pair<std::string_view, std::string_view> unshuffle(const Groups& groups) {
    auto [key, value] = groups.pair();
    if (!settings_.sort_specs) {
      if (settings_.aggregates()) key = unescaped_ = Decoder(key).take_string();
      return {key, value};
    }
    const std::size_t size = load_big_endian<std::uint32_t>(value.data());
    value.remove_prefix(sizeof(std::uint32_t));
    return {value.substr(0, size), value.substr(size)};
  }

  void feed(Groups& groups, Child& child) {
    Buffer& input = child.input();
    for (; groups.has_value(); groups.advance()) {
      const auto [key, rest] = unshuffle(groups);
      input.append(key);
      if (settings_.hadoop) input.append(settings_.hadoop->reduce_input_separator);
      input.append(settings_.hadoop ? value_in(rest, settings_.map_output) : rest);
      input.push_back('\n');
      child.send_if_full();
    }
  }

  void aggregate(Groups& groups) {
    const std::string key(unshuffle(groups).first);
    Aggregator aggregator(key);
    for (; groups.has_value(); groups.advance())
      aggregator.add(value_in(settings_.sort_specs ? unshuffle(groups).second : groups.pair().value,
                              settings_.map_output));
    write(aggregator.id(), settings_.map_output.separator + aggregator.report(),
          settings_.map_output);
  }

  static std::string_view value_in(std::string_view rest, const LineForm& form) {
    return rest.substr(std::min(form.separator.size(), rest.size()));
  }

 private:
  void shuffle(std::string_view key, std::string_view rest) {
    Pair pair{key, rest};
    if (settings_.sort_specs) {
      sort_key_.clear();
      settings_.sort_specs->append_sort_key(key, sort_key_);
      sort_key_.append_big_endian(settings_.part_of(key, settings_.reducers));
      scratch_.clear();
      scratch_.append_big_endian(static_cast<std::uint32_t>(key.size()));
      scratch_.append(key);
      scratch_.append(rest);
      pair = {sort_key_.view(), scratch_.view()};
    }
    if (settings_.aggregates()) {
      escaped_.clear();
      put_string(escaped_, pair.key);
      escaped_.append(Aggregator::counted_part(key, value_in(rest, settings_.map_output)));
      pair.key = escaped_.view();
    }
    output_.add(pair.key, pair.value);
  }

  const StreamSettings& settings_;
  Collector& output_;
  std::unique_ptr<TableParser> table_;
  Buffer rest_;
  Buffer sort_key_;
  Buffer escaped_;
  std::string unescaped_;
  Buffer scratch_;
};

/// The child starts with the first group. As in Hadoop, a part with no input has no output.
void pipe_groups(const StreamSettings& settings, Role role, TaskState& task, Groups& groups,
                 Collector& output) {
  if (!groups.next_group()) return;
  Protocol protocol(settings, output);
  const bool is_output = role == Role::reducer;
  // To Hadoop a combiner is a reducer, with a reducer's separator and key fields.
  const LineForm& form =
      is_output || settings.hadoop ? settings.reduce_output : settings.map_output;
  const std::unique_ptr<Child> child =
      settings.start(role, Task(task), protocol.taker(form, is_output));
  do protocol.feed(groups, *child);
  while (groups.next_group());
  child->finish();
}

void reduce_without_command(const StreamSettings& settings, Groups& groups, Collector& output) {
  Protocol protocol(settings, output);
  while (groups.next_group()) {
    if (settings.aggregates()) protocol.aggregate(groups);
    for (; groups.has_value(); groups.advance()) {
      const auto [key, rest] = protocol.unshuffle(groups);
      protocol.write(key, rest, settings.map_output);
    }
  }
}

/// Feeds one task to the mapper's process.
class Feeder {
 public:
  Feeder(const StreamSettings& settings, Task task, Collector& output)
      : settings_(settings), task_(task), protocol_(settings, output) {}

  /// `offset` is that of its first record.
  void start_file(std::uint64_t offset) {
    if (!child_ && !settings_.mapper.empty()) {
      const bool is_output = settings_.reducers == 0 || settings_.mapper_prints_table();
      child_ =
          settings_.start(Role::mapper, task_, protocol_.taker(settings_.map_output, is_output));
      if (settings_.feed == "csv") {
        csv_ = csv_printer(settings_.record_type);
        csv_->append_header(child_->input());
      }
      if (!settings_.paths) child_->feed_log.emplace(settings_.feeds_each_line ? "line" : "record");
    }
    const std::string& path = task_.file();
    if (child_ && child_->feed_log) {
      // A first record may follow a byte-order mark or a header.
      const bool is_cut = task_.only_range() ? task_.only_range()->begin > 0
                                             : settings_.feeds_each_line && offset > 4;
      child_->feed_log->start_file(path, is_cut ? offset : 0, child_->lines_fed());
    }
    if ((settings_.paths || settings_.with_filename) &&
        path.find_first_of(settings_.paths ? "\n" : "\t\n") != std::string::npos) {
      throw Error("the name " + excerpt(path) +
                  " holds a TAB or a line break, so it cannot be passed in a line");
    }
    if (settings_.paths) end_line(path);
  }

  void map(const Lines& lines) {
    const std::string_view text = lines.text();
    if (settings_.hadoop && settings_.hadoop->feed != StreamSettings::Hadoop::Feed::line) {
      feed_pair(text);
    } else if (lines.is_single()) {
      feed_record(text);
    } else if (text.find('\r') == std::string_view::npos) {
      end_line(text);
    } else {
      for (std::size_t at = 0; at <= text.size();) {
        const Lines::Line line = lines.line_at(at, at);
        end_line(line.text);
        at = line.next;
      }
    }
  }

  void finish() {
    if (child_) child_->finish();
  }

 private:
  void end_line(std::string_view text) {
    child_->input().append(text);
    child_->input().push_back('\n');
    child_->send_if_full();
  }

  void feed_pair(std::string_view record) {
    const StreamSettings::Hadoop& hadoop = *settings_.hadoop;
    key_.clear();
    value_.clear();
    if (!settings_.writables.empty()) {
      settings_.writables.front().append(record, key_);
      settings_.writables.back().append(record, value_);
    } else if (hadoop.feed == StreamSettings::Hadoop::Feed::key_and_value) {
      const LineForm form{hadoop.input_separator};
      const auto [key, rest] = form.cut(record);
      key_.append(key);
      value_.append(Protocol::value_in(rest, form));
    } else {
      key_.append(std::to_string(task_.offset()));
      value_.append(record);
    }

    if (!child_) {
      protocol_.take_pair(key_.view(), value_.view(), settings_.reducers == 0);
      return;
    }
    child_->input().append(key_.view());
    child_->input().append(hadoop.map_input_separator);
    end_line(value_.view());
  }

  void feed_record(std::string_view record) {
    Buffer& input = child_->input();
    if (csv_) {
      csv_->append_row(record, input);
      child_->send_if_full();
      return;
    }
    if (settings_.with_filename) {
      input.append(task_.file());
      input.push_back('\t');
    }
    if (settings_.record_type.kind != Kind::text) {
      append_json(settings_.record_type, std::exchange(record, ""), input);
    } else if (!settings_.hadoop && record.find('\n') != std::string_view::npos) {
      throw Error(
          "it holds a line break, so the mapper would see two records; --paths lets the mapper "
          "read the files itself");
    }
    end_line(record);
  }

  const StreamSettings& settings_;
  Task task_;
  Protocol protocol_;
  Buffer key_;
  Buffer value_;
  std::unique_ptr<CsvPrinter> csv_;
  std::unique_ptr<Child> child_;
};

class StreamWorker final : public MapWorker {
 public:
  explicit StreamWorker(const StreamSettings& settings) : settings_(settings) {}

  void map(TaskState& task, BatchSource& batches, Collector& output) override {
    Feeder feeder(settings_, Task(task), output);
    while (const Batch* batch = batches.next()) {
      if (!batch->starts_file.empty()) {
        task.file = batch->starts_file;
        feeder.start_file(batch->records.empty() ? 0 : batch->records.front().offset);
      }
      for (const Batch::Item& item : batch->records) {
        task.record = &item;
        feeder.map(Lines(item.bytes, !batch->line_count));
      }
      task.record = nullptr;
    }
    feeder.finish();
  }

 private:
  const StreamSettings& settings_;
};

class StreamProgram final : public Program {
 public:
  explicit StreamProgram(StreamSettings settings) : settings_(std::move(settings)) {}

  std::unique_ptr<Program> clone() const override {
    return std::make_unique<StreamProgram>(settings_);
  }
  void declare(Flags& flags) override { settings_.declare(flags); }

  PreparedJob prepare(Setup& setup) const override {
    const auto settings = std::make_shared<StreamSettings>(settings_);
    settings->prepare(setup);

    PreparedJob job;
    job.has_settings = true;
    job.whole_directory = settings->whole_directory;
    job.map_worker = [settings](FoldLimits /*limits*/) {
      return std::make_unique<StreamWorker>(*settings);
    };
    job.map_key = job.output_key = {Kind::text};
    job.map_value = job.output_value = {settings->writes_text ? Kind::null : Kind::text};
    if (!settings->prints.empty()) {
      job.output_key = {};
      job.output_value = settings->printed_type();
    }
    if (settings->mapper_prints_table()) {
      job.map_key = job.output_key;
      job.map_value = job.output_value;
    } else if (settings->reducers > 0) {
      add_shuffle(*settings, job);
    }
    return job;
  }

 private:
  /// `map_worker` keeps the settings alive.
  static void add_shuffle(const StreamSettings& settings, PreparedJob& job) {
    job.map_value = {Kind::bytes};
    job.partitioner = [&settings](std::string_view key, std::uint32_t parts) {
      std::string unescaped;
      if (settings.aggregates()) key = unescaped = Decoder(key).take_string();
      return settings.sort_specs
                 ? load_big_endian<std::uint32_t>(key.data() + key.size() - sizeof parts)
                 : settings.part_of(key, parts);
    };
    if (settings.aggregates()) {
      job.map_key = {Kind::tuple, {{Kind::text}}};
      job.group_by = 1;
    }

    if (!settings.combiner.empty() && settings.combiner != "aggregate")
      job.combine = std::bind_front(pipe_groups, std::cref(settings), Role::combiner);
    // Hadoop leaves each task's totals apart.
    if (settings.reducer.empty() && !settings.hadoop) job.last_combine = job.combine;

    job.stateless_reducer = settings.reducer.empty() || settings.aggregates();
    job.reduce = [&settings](TaskState& /*task*/, Groups& groups, Collector& output) {
      reduce_without_command(settings, groups, output);
    };
    if (!job.stateless_reducer)
      job.reduce = std::bind_front(pipe_groups, std::cref(settings), Role::reducer);
  }

  StreamSettings settings_;
};

}  // namespace

Job stream_job(StreamSettings settings) {
  return Job{"stream", {Step(std::make_unique<StreamProgram>(std::move(settings)))}}.describe(
      "Map and reduce with commands in any language",
      "logs --mapper 'python3 map.py' --reducer 'python3 reduce.py'");
}

}  // namespace sheaf::streaming
