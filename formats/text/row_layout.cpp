#include "text/row_layout.hpp"

#include "java/schema.hpp"
#include "print/json.hpp"

namespace sheaf {
namespace {

class RowLayout final : public Layout {
 public:
  explicit RowLayout(std::vector<std::string> columns) : columns_(std::move(columns)) {}

  std::vector<std::string> columns() const override { return columns_; }

  void describe(std::string_view record, Visitor& visitor) const override {
    java::DataInput cells(record);
    visitor.begin(Visitor::Group::record);
    for (const std::string& name : columns_) {
      visitor.name(name);
      visitor.field(Field::of_bytes(cells.read_text()));
    }
    visitor.end();
  }

  void print(std::string_view record, Buffer& line) const override {
    JsonWriter json(line);
    describe(record, json);
  }

  Storage storage() const override {
    std::string schema = "record Row {\n";
    for (const std::string& name : columns_) schema += "  text " + java::quote_name(name) + "\n";
    return {"", schema + "}\n"};
  }

 private:
  std::vector<std::string> columns_;
};

}  // namespace

Type row_type(std::vector<std::string> columns) {
  return {Kind::record, {}, {}, std::make_shared<RowLayout>(std::move(columns))};
}

}  // namespace sheaf
