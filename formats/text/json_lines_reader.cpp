#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <map>

#include "entries.hpp"
#include "java/writables.hpp"
#include "print/json.hpp"
#include "print/json_value.hpp"
#include "sheaf/fields.hpp"
#include "sheaf/java/data_output.hpp"
#include "text/text_format.hpp"

namespace sheaf {
namespace {

namespace dom = simdjson::dom;

static_assert(Buffer::padding >= simdjson::SIMDJSON_PADDING);

constexpr std::size_t sample_size = mib;

/// A member's own name may hold dots, so each dot is tried both ways.
std::optional<dom::element> find_path(dom::element element, std::string_view path) {
  dom::object object;
  if (element.get(object) != simdjson::SUCCESS) return std::nullopt;
  for (const dom::key_value_pair member : object) {
    if (!path.starts_with(member.key)) continue;
    if (path.size() == member.key.size()) return member.value;
    if (path[member.key.size()] != '.') continue;
    if (const auto inner = find_path(member.value, path.substr(member.key.size() + 1)))
      return inner;
  }
  return std::nullopt;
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
      types_.push_back({kind == Kind::null ? Kind::text : kind, true, true});
    }
    layout_ = std::make_shared<JsonLayout>(std::move(sample.columns));
  }

  std::unique_ptr<Reader> open(Input& input) const override;
  Type record_type() const override { return {Kind::record, {}, {}, layout_}; }
  std::vector<FieldType> field_types() const override { return types_; }

  std::vector<std::string> paths;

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

  std::vector<FieldType> types_;
  std::shared_ptr<const Layout> layout_;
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
      batch.add(line, offset);
      for (const std::string& path : format_.paths)
        batch.fields.push_back(field_at(record, path, batch.arena));
    });
  }

 private:
  static Field field_at(dom::element record, std::string_view path, Arena& arena) {
    const std::optional<dom::element> element = find_path(record, path);
    if (!element) return {};
    const std::optional<Field> field = scalar_of(*element);
    if (!field) return Field::of_bytes(arena.copy(simdjson::minify(*element)));
    return field->form == Field::Form::text ? Field::of_bytes(arena.copy(field->bytes)) : *field;
  }

  const JsonLinesFormat& format_;
  dom::parser parser_;
};

std::unique_ptr<Reader> JsonLinesFormat::open(Input& input) const {
  return std::make_unique<JsonLinesReader>(input, *this);
}

}  // namespace

ReaderEntry json_lines_reader() {
  const auto recognises = [](const Probe& probe) {
    return probe.request.wants_fields() &&
           (probe.suffix == ".jsonl" || probe.suffix == ".ndjson" || probe.suffix == ".json");
  };
  return {make_format<JsonLinesFormat>,
          recognises,
          {encoding_setting, delimiter_setting, columns_setting}};
}

}  // namespace sheaf
