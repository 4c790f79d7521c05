#include "binary/plain_fields.hpp"
#include "entries.hpp"

namespace sheaf {
namespace {

class WholeReader final : public Reader {
 public:
  WholeReader(Input& input, const PlainFields& fields) : input_(input), fields_(fields) {}

  bool read(Batch& batch) override {
    input_.fill(batch.storage, input_.size().value_or(1));
    while (!input_.exhausted()) input_.fill(batch.storage, input_.window().size() + 1);
    batch.add(input_.window(), 0);
    fields_.add(input_, batch);
    return false;
  }

 private:
  Input& input_;
  const PlainFields& fields_;
};

class WholeFormat final : public InputFormat {
 public:
  explicit WholeFormat(const ReaderSetup& setup) : fields_(setup.request, Kind::bytes) {}

  std::unique_ptr<Reader> open(Input& input) const override {
    return std::make_unique<WholeReader>(input, fields_);
  }
  std::string why_not_cut(std::string_view /*head*/) const override { return "it is one record"; }
  Type record_type() const override { return {Kind::bytes}; }
  std::vector<Type> field_types() const override { return fields_.types(); }

 private:
  PlainFields fields_;
};

}  // namespace

ReaderEntry whole_reader() { return {make_format<WholeFormat>}; }

}  // namespace sheaf
