#include "java/record_decoder.hpp"

#include "print/json.hpp"

namespace sheaf::java {
namespace {

class SchemaLayout final : public Layout {
 public:
  SchemaLayout(std::shared_ptr<const Schema> schema, bool is_from_java)
      : schema_(std::move(schema)), is_from_java_(is_from_java) {}

  std::vector<std::string> columns() const override {
    return field_names(schema_->root().children);
  }
  void describe(std::string_view record, Visitor& visitor) const override {
    Arena unused;
    Walker<true>(*schema_, &visitor).walk_all(schema_->root(), record, unused);
  }
  void print(std::string_view record, Buffer& line) const override {
    JsonWriter json(line);
    describe(record, json);
  }
  Storage storage() const override { return {"", schema_->text(), is_from_java_}; }

 private:
  std::shared_ptr<const Schema> schema_;
  bool is_from_java_;
};

}  // namespace

Type type_of(std::shared_ptr<const Schema> schema, bool is_from_java) {
  return {Kind::record, {}, {}, std::make_shared<SchemaLayout>(std::move(schema), is_from_java)};
}

RecordSpec::RecordSpec(const ReaderSetup& setup) : make_framer_(setup.request.make_framer) {
  if (!is_given(setup.options, setup.request)) {
    throw UsageError("Java records say nothing of their own layout; give it with --schema FILE");
  }
  if (make_framer_ && setup.options.settings.has(schema_setting)) {
    throw UsageError("this job reads its records as a C++ struct, so it takes no --schema");
  }
  if (!make_framer_)
    schema_ = std::make_shared<Schema>(Schema::load(setup.options).selecting(setup.request.fields));
}

RecordDecoder::RecordDecoder(const RecordSpec& spec) {
  if (spec.schema_) {
    walker_.emplace(*spec.schema_);
    root_ = &spec.schema_->root();
  } else {
    framer_ = spec.make_framer_();
  }
}

}  // namespace sheaf::java
