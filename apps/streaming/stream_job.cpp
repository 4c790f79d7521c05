// In the shuffle, a line is its key and the rest of it, separator included. Under --sort-by the
// key is the comparator's bytes and then the part's number, and the line's own key goes before the
// rest.

#include "sheaf/formats.hpp"
#include "sheaf/job.hpp"
#include "streaming/aggregators.hpp"
#include "streaming/stream_settings.hpp"

namespace sheaf::streaming {
namespace {

using Emitter = Emit<Encoded, Encoded>;
using Role = StreamSettings::Role;

/// Turns what a child prints into pairs, and pairs into what a child reads.
class Protocol {
 public:
  explicit Protocol(const StreamSettings& settings) : settings_(settings) {}

  void take_printed(std::string_view text, const LineForm& form, bool is_output, Emitter& emit) {
    const char other_end = settings_.hadoop ? '\r' : '\n';
    const bool is_as_mapped = form.separator == settings_.map_output.separator;
    while (!text.empty()) {
      const std::size_t end = std::min(scanner().find_either(text, '\n', other_end), text.size());
      std::string_view line = text.substr(0, end);
      text.remove_prefix(std::min(end + (text.substr(end, 2) == "\r\n" ? 2 : 1), text.size()));
      if (line.ends_with('\r') && !settings_.keeps_cr) line.remove_suffix(1);
      const auto [key, rest] = form.cut(line);
      if (is_output) {
        write(key, rest, form, emit);
      } else if (is_as_mapped) {
        shuffle(key, rest, emit);
      } else {
        take_pair(key, value_in(rest, form), false, emit);
      }
    }
  }

  /// For a pair that was not cut at the map's own separator.
  void take_pair(std::string_view key, std::string_view value, bool is_output, Emitter& emit) {
    rest_.assign(settings_.map_output.separator);
    rest_.append(value);
    if (is_output) {
      write(key, rest_.view(), settings_.map_output, emit);
    } else {
      shuffle(key, rest_.view(), emit);
    }
  }

  /// To the writer.
  void write(std::string_view key, std::string_view rest, const LineForm& form, Emitter& emit) {
    const auto& hadoop = settings_.hadoop;
    if (hadoop && hadoop->discards_output) return;
    if (!settings_.writes_text) {
      emit(key, value_in(rest, form));
      return;
    }
    scratch_.assign(key);
    if (hadoop) scratch_.append(hadoop->output_separator);
    scratch_.append(hadoop ? value_in(rest, form) : rest);
    emit(scratch_.view(), "");
  }

  /// The key and the rest of a line that went through the shuffle.
  std::pair<std::string_view, std::string_view> unshuffle(std::string_view key,
                                                          std::string_view value) const {
    if (!settings_.sort_specs) return {key, value};
    const std::size_t size = load_big_endian<std::uint32_t>(value.data());
    value.remove_prefix(sizeof(std::uint32_t));
    return {value.substr(0, size), value.substr(size)};
  }

  void feed(std::string_view shuffled_key, Values<Encoded>& values, Child& child) const {
    Buffer& input = child.input();
    for (const std::string_view value : values) {
      const auto [key, rest] = unshuffle(shuffled_key, value);
      input.append(key);
      if (settings_.hadoop) input.append(settings_.hadoop->reduce_input_separator);
      input.append(settings_.hadoop ? value_in(rest, settings_.map_output) : rest);
      input.push_back('\n');
      child.send_if_full();
    }
  }

  static std::string_view value_in(std::string_view rest, const LineForm& form) {
    return rest.substr(std::min(form.separator.size(), rest.size()));
  }

  void shuffle(std::string_view key, std::string_view rest, Emitter& emit) {
    if (!settings_.sort_specs) {
      emit(key, rest);
      return;
    }
    sort_key_.clear();
    settings_.sort_specs->append_sort_key(key, sort_key_);
    sort_key_.append_big_endian(settings_.part_of(key, settings_.reducers));
    scratch_.clear();
    scratch_.append_big_endian(static_cast<std::uint32_t>(key.size()));
    scratch_.append(key);
    scratch_.append(rest);
    emit(sort_key_.view(), scratch_.view());
  }

 private:
  const StreamSettings& settings_;
  Buffer rest_;
  Buffer sort_key_;
  Buffer scratch_;
};

/// A child that starts with the first group. As in Hadoop, a part with no input has no output.
template <Role Of>
class Piped {
 public:
  explicit Piped(const StreamSettings& stream) : settings(stream), protocol(stream) {}

  void reduce(std::string_view key, Values<Encoded>& values, Emitter& emit) {
    if (!child_) {
      child_ = settings.start(Of, emit.task(), [this, &emit](std::string_view text) {
        const bool is_output = Of == Role::reducer;
        // To Hadoop a combiner is a reducer, with a reducer's separator and key fields.
        protocol.take_printed(
            text, is_output || settings.hadoop ? settings.reduce_output : settings.map_output,
            is_output, emit);
      });
    }
    protocol.feed(key, values, *child_);
  }

  void finish() {
    if (child_) child_->finish();
  }

 protected:
  const StreamSettings& settings;
  Protocol protocol;

 private:
  std::unique_ptr<Child> child_;
};

class StreamReducer : public Piped<Role::reducer> {
 public:
  explicit StreamReducer(const StreamSettings& stream)
      : Piped(stream), aggregates_(stream.reducer == "aggregate") {}

  void reduce(std::string_view shuffled_key, Values<Encoded>& values, Emitter& emit) {
    if (aggregates_) {
      aggregate(shuffled_key, values, emit);
    } else if (!settings.reducer.empty()) {
      Piped::reduce(shuffled_key, values, emit);
    } else {
      for (const std::string_view value : values) {
        const auto [key, rest] = protocol.unshuffle(shuffled_key, value);
        protocol.write(key, rest, settings.map_output, emit);
      }
    }
  }

 private:
  void aggregate(std::string_view shuffled_key, Values<Encoded>& values, Emitter& emit) {
    const std::string key(protocol.unshuffle(shuffled_key, *values.begin()).first);
    Aggregator aggregator(key);
    for (const std::string_view value : values) {
      aggregator.add(
          Protocol::value_in(protocol.unshuffle(shuffled_key, value).second, settings.map_output));
    }
    protocol.write(aggregator.id(), settings.map_output.separator + aggregator.report(),
                   settings.map_output, emit);
  }

  bool aggregates_;
};

class StreamMapper {
 public:
  using Settings = StreamSettings;
  using Combiner = Piped<Role::combiner>;

  explicit StreamMapper(const Settings& settings) : settings_(settings), protocol_(settings) {}

  void start_file(Emitter& emit) {
    if (!child_ && !settings_.mapper.empty()) {
      child_ = settings_.start(Role::mapper, emit.task(), [this, &emit](std::string_view text) {
        protocol_.take_printed(text, settings_.map_output, settings_.reducers == 0, emit);
      });
    }
    const std::string& path = emit.task().file();
    if ((settings_.paths || settings_.with_filename) &&
        path.find_first_of(settings_.paths ? "\n" : "\t\n") != std::string::npos) {
      throw Error("the name " + excerpt(path) +
                  " holds a TAB or a line break, so it cannot be passed in a line");
    }
    if (settings_.paths) end_line(path);
  }

  void map(const Lines& lines, Emitter& emit) {
    const std::string_view text = lines.text();
    if (settings_.hadoop && settings_.hadoop->feed != StreamSettings::Hadoop::Feed::line) {
      feed_pair(text, emit);
    } else if (lines.is_single()) {
      feed_record(text, emit.task());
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

  void feed_pair(std::string_view record, Emitter& emit) {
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
      key_.append(std::to_string(emit.task().offset()));
      value_.append(record);
    }

    if (!child_) {
      protocol_.take_pair(key_.view(), value_.view(), settings_.reducers == 0, emit);
      return;
    }
    child_->input().append(key_.view());
    child_->input().append(hadoop.map_input_separator);
    end_line(value_.view());
  }

  void feed_record(std::string_view record, const Task& task) {
    Buffer& input = child_->input();
    if (settings_.with_filename) {
      input.append(task.file());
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

  const Settings& settings_;
  Protocol protocol_;
  Buffer key_;
  Buffer value_;
  std::unique_ptr<Child> child_;
};

}  // namespace

Job stream_job(StreamSettings settings) {
  return job<StreamMapper, StreamReducer>("stream", std::move(settings))
      .describe("Map and reduce with commands in any language",
                "logs --mapper 'python3 map.py' --reducer 'python3 reduce.py'");
}

}  // namespace sheaf::streaming
