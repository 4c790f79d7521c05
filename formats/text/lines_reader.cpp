#include "binary/plain_fields.hpp"
#include "entries.hpp"
#include "text/text_format.hpp"

namespace sheaf {
namespace {

class LinesFormat final : public TextFormat {
 public:
  explicit LinesFormat(const ReaderSetup& setup)
      : TextFormat(setup, true),
        fields(setup.request, Kind::text, setup.sample == nullptr && setup.options.reader.empty()),
        in_blocks(setup.request.joins_lines && text().delimiter.empty()) {}

  std::unique_ptr<Reader> open(Input& input) const override;
  std::vector<Type> field_types() const override { return fields.types(); }

  PlainFields fields;
  bool in_blocks;
};

class LinesReader final : public TextReader {
 public:
  LinesReader(Input& input, const LinesFormat& format)
      : TextReader(input, format), format_(format) {}

  bool read(Batch& batch) override {
    if (format_.in_blocks) return lines().split_block(batch);
    const bool more = lines().split(
        batch.storage,
        [&](std::string_view line, std::uint64_t offset) { batch.add(line, offset); });
    format_.fields.add(input(), batch);
    return more;
  }

 private:
  const LinesFormat& format_;
};

std::unique_ptr<Reader> LinesFormat::open(Input& input) const {
  return std::make_unique<LinesReader>(input, *this);
}

}  // namespace

ReaderEntry lines_reader() {
  return {make_format<LinesFormat>,
          [](const Probe& /*probe*/) { return true; },
          {encoding_setting, delimiter_setting}};
}

}  // namespace sheaf
