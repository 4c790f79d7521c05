#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <map>

#include "entries.hpp"
#include "java/writables.hpp"
#include "print/cells.hpp"
#include "print/json.hpp"
#include "print/json_value.hpp"
#include "sheaf/fields.hpp"
#include "sheaf/java/data_output.hpp"
#include "text/row_layout.hpp"
#include "text/text_format.hpp"

namespace sheaf {
namespace {

namespace dom = simdjson::dom;

static_assert(Buffer::padding >= simdjson::SIMDJSON_PADDING);

constexpr std::size_t sample_size = mib;

/// A member's own name may hold dots, so each dot is tried both ways. The last of two equal names
/// wins.
std::optional<dom::element> find_path(dom::element element, std::string_view path) {
  dom::object object;
  if (element.get(object) != simdjson::SUCCESS) return std::nullopt;
  std::optional<dom::element> found;
  for (const dom::key_value_pair member : object) {
    if (!path.starts_with(member.key)) continue;
    if (path.size() == member.key.size()) {
      found = member.value;
    } else if (path[member.key.size()] == '.') {
      if (const auto inner = find_path(member.value, path.substr(member.key.size() + 1)))
        found = inner;
    }
  }
  return found;
}

/// The names that the first records use, and the kind of the first value of each.
struct SeenNames {
  std::vector<std::string> columns;
  std::vector<std::string> paths;
  std::map<std::string, Kind> kinds;

  void add(dom::element element, const std::string& prefix) {
    dom::object object;
    if (element.get(object) != simdjson::SUCCESS) return;
    for (const dom::key_value_pair member : object) {
      const std::string path = prefix + std::string(member.key);
      Kind& kind = declare(path, prefix.empty());
      if (kind == Kind::null) kind = kind_of(member.value);
      add(member.value, path + ".");
    }
  }

  Kind& declare(const std::string& path, bool is_column) {
    const auto [entry, is_new] = kinds.emplace(path, Kind::null);
    if (is_new) paths.push_back(path);
    if (is_new && is_column) columns.push_back(path);
    return entry->second;
  }

  static Kind kind_of(dom::element element) {
    if (element.is_null()) return Kind::null;
    if (element.is_bool()) return Kind::boolean;
    if (element.is_int64()) return Kind::int64;
    return element.type() == dom::element_type::DOUBLE ? Kind::float64 : Kind::text;
  }
};

class JsonLayout final : public Layout {
 public:
  explicit JsonLayout(std::vector<std::string> columns) : columns_(std::move(columns)) {}

  std::vector<std::string> columns() const override { return columns_; }
  void describe(std::string_view record, Visitor& visitor) const override {
    // The reader has parsed it already.
    if (takes_as_it_is(visitor, record)) {
      visitor.literal(record);
    } else {
      describe_json(record, visitor);
    }
  }
  void print(std::string_view record, Buffer& line) const override { line.append(record); }
  Storage storage() const override { return {java::writable_for(Kind::text).qualified_name(), ""}; }
  void store(std::string_view record, Buffer& out) const override {
    java::DataOutput(out).write_text(record);
  }

 private:
  std::vector<std::string> columns_;
};

class JsonLinesFormat final : public TextFormat {
 public:
  explicit JsonLinesFormat(const ReaderSetup& setup) : TextFormat(setup) {
    SeenNames sample;
    for (const std::string& name : setup.options.settings.all(columns_setting))
      sample.declare(name, true);
    if (setup.sample != nullptr) read_sample(*setup.sample, sample);
    for (const std::string& name : setup.request.fields) {
      // With no record to go by, any name will do.
      paths.push_back(sample.paths.empty() ? name : sample.paths[find_sampled(sample, name)]);
      const Kind kind = sample.kinds[paths.back()];
      types_.push_back({Kind::optional, {{Kind::any, {{kind == Kind::null ? Kind::text : kind}}}}});
    }
    if (setup.request.only_cells) cell_names = sample.columns;
    type_ = cell_names ? row_type(*cell_names)
                       : Type{Kind::record, {}, {}, std::make_shared<JsonLayout>(sample.columns)};
  }

  std::unique_ptr<Reader> open(Input& input) const override;
  Type record_type() const override { return type_; }
  std::vector<Type> field_types() const override { return types_; }

  std::vector<std::string> paths;
  std::optional<std::vector<std::string>> cell_names;  // Set where records are handed on as rows.

 private:
  static std::size_t find_sampled(const SeenNames& sample, const std::string& name) {
    try {
      return find_field(sample.paths, name);
    } catch (const UsageError& error) {
      throw UsageError(std::string(error.what()) +
                       ". --columns declares one that the first records lack");
    }
  }

  void read_sample(Input& input, SeenNames& sample) const {
    Buffer storage;
    dom::parser parser;
    LineSplitter lines(input, text());
    const auto add = [&](std::string_view line, std::uint64_t /*offset*/) {
      dom::element record;
      if (parser.parse(line.data(), line.size(), false).get(record) == simdjson::SUCCESS)
        sample.add(record, "");
    };
    try {
      while (input.offset() < sample_size && lines.split(storage, add)) {
      }
    } catch (const DataError&) {
      return;  // It is for the task that reads the file to report.
    }
  }

  std::vector<Type> types_;
  Type type_;
};

class JsonLinesReader final : public TextReader {
 public:
  JsonLinesReader(Input& input, const JsonLinesFormat& format)
      : TextReader(input, format), format_(format) {}

  bool read(Batch& batch) override {
    return lines().split(batch.storage, [&](std::string_view line, std::uint64_t offset) {
      line = blanks.trim(line);
      if (line.empty()) return;
      dom::element record;
      if (const auto error = parser_.parse(line.data(), line.size(), false).get(record)) {
        fail_line(offset, fmt::format("the line {} is not one JSON value: {}", excerpt(line),
                                      simdjson::error_message(error)));
      }
      if (!format_.paths.empty() && !record.is_object())
        fail_line(offset, "the line " + excerpt(line) + " is not a JSON object");
      batch.add(
          format_.cell_names ? batch.arena.copy(row_of(record, *format_.cell_names, offset)) : line,
          offset);
      for (std::size_t column = 0; const std::string& path : format_.paths) {
        const std::optional<dom::element> element = find_path(record, path);
        batch.add_field(column++, element ? field_of(*element) : Field{});
      }
      if (batch.arena.size() > 256 * kib) lines().end_batch();  // A sparse record makes a wide row.
    });
  }

 private:
  /// It lasts until the next call.
  Field field_of(dom::element element) {
    const std::optional<Field> field = scalar_of(element);
    return field ? *field : Field::of_bytes(nested_ = simdjson::minify(element));
  }

  /// The record has been parsed, so this spares a writer from parsing it again.
  std::string_view row_of(dom::element record, std::span<const std::string> names,
                          std::uint64_t offset) {
    cells_.assign(names.size(), std::nullopt);
    std::size_t next = 0;
    const auto put = [&](std::string_view name, dom::element value) {
      if (next == names.size() || names[next] != name)
        next = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
      if (next == names.size()) {
        throw Error(
            fmt::format("{}: byte {}: the record has the field {}, which the first records lack, "
                        "so it has no column; declare it with --columns, or use --writer jsonl",
                        input().path(), offset, excerpt(name)));
      }
      cells_[next++] = value;
    };
    if (dom::object object; record.get(object) == simdjson::SUCCESS) {
      for (const dom::key_value_pair member : object) put(member.key, member.value);
    } else if (names.empty()) {
      input().fail(
          offset,
          "the line is not a JSON object, so CSV has no column for it; name one with --columns");
    } else {
      put(names.front(), record);
    }

    row_.clear();
    for (const std::optional<dom::element>& cell : cells_) {
      text_.clear();
      append_cell(cell ? text_of_cell(field_of(*cell), text_) : "", row_);
    }
    return row_.view();
  }

  const JsonLinesFormat& format_;
  dom::parser parser_;
  std::string nested_;
  std::vector<std::optional<dom::element>> cells_;
  Buffer text_;
  Buffer row_;
};

std::unique_ptr<Reader> JsonLinesFormat::open(Input& input) const {
  return std::make_unique<JsonLinesReader>(input, *this);
}

}  // namespace

ReaderEntry json_lines_reader() {
  const auto recognises = [](const Probe& probe) {
    return probe.request.wants_table() &&
           (probe.suffix == ".jsonl" || probe.suffix == ".ndjson" || probe.suffix == ".json");
  };
  return {make_format<JsonLinesFormat>,
          recognises,
          {encoding_setting, delimiter_setting, columns_setting}};
}

}  // namespace sheaf
