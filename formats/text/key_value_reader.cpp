#include <algorithm>
#include <array>

#include "entries.hpp"
#include "java/writables.hpp"
#include "sheaf/fields.hpp"
#include "sheaf/java/data_output.hpp"
#include "text/text_format.hpp"

namespace sheaf {
namespace {

/// A line, cut at its first separator. With none, the line is the key and the value is empty.
class KeyValueLayout final : public Layout {
 public:
  explicit KeyValueLayout(std::string separator) : separator_(std::move(separator)) {}

  std::array<std::string_view, 2> cut(std::string_view line) const {
    const std::size_t at = std::min(line.find(separator_), line.size());
    return {line.substr(0, at), line.substr(std::min(at + separator_.size(), line.size()))};
  }

  std::vector<std::string> columns() const override { return {"key", "value"}; }
  void describe(std::string_view record, Visitor& visitor) const override {
    const auto [key, value] = cut(record);
    visitor.begin(Visitor::Group::record);
    visitor.name("key");
    visitor.field(Field::of_bytes(key));
    visitor.name("value");
    visitor.field(Field::of_bytes(value));
    visitor.end();
  }
  void print(std::string_view record, Buffer& line) const override { line.append(record); }
  Storage storage() const override { return {java::writable_for(Kind::text).qualified_name(), ""}; }
  void store(std::string_view record, Buffer& out) const override {
    java::DataOutput(out).write_text(cut(record)[1]);
  }

 private:
  std::string separator_;
};

class KeyValueFormat final : public TextFormat {
 public:
  explicit KeyValueFormat(const ReaderSetup& setup)
      : TextFormat(setup),
        layout(std::make_shared<KeyValueLayout>(setup.options.settings.has(separator_setting)
                                                    ? setup.options.settings.text(separator_setting)
                                                    : "\t")) {
    for (const std::string& name : setup.request.fields)
      wanted.push_back(find_field(layout->columns(), name));
  }

  std::unique_ptr<Reader> open(Input& input) const override;
  Type record_type() const override { return {Kind::record, {}, {}, layout}; }
  std::vector<Type> field_types() const override { return {wanted.size(), Type{Kind::cell}}; }

  std::shared_ptr<const KeyValueLayout> layout;
  std::vector<std::size_t> wanted;
};

class KeyValueReader final : public TextReader {
 public:
  KeyValueReader(Input& input, const KeyValueFormat& format)
      : TextReader(input, format), format_(format) {}

  bool read(Batch& batch) override {
    return lines().split(batch.storage, [&](std::string_view line, std::uint64_t offset) {
      batch.add(line, offset);
      const auto sides = format_.layout->cut(line);
      for (std::size_t column = 0; const std::size_t side : format_.wanted)
        batch.add_field(column++, Field::of_bytes(sides.at(side)));
    });
  }

 private:
  const KeyValueFormat& format_;
};

std::unique_ptr<Reader> KeyValueFormat::open(Input& input) const {
  return std::make_unique<KeyValueReader>(input, *this);
}

}  // namespace

ReaderEntry key_value_reader() {
  return {make_format<KeyValueFormat>,
          nullptr,
          {encoding_setting, delimiter_setting, separator_setting}};
}

}  // namespace sheaf
