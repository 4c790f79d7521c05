#include "binary/plain_fields.hpp"
#include "entries.hpp"
#include "text/text_format.hpp"

namespace sheaf {
namespace {

class LinesFormat final : public TextFormat {
 public:
  explicit LinesFormat(const ReaderSetup& setup)
      : TextFormat(setup),
        fields(setup.request, Kind::text, setup.sample == nullptr && setup.options.reader.empty()),
        in_blocks(setup.request.shape == ReadRequest::Shape::line_blocks &&
                  text().delimiter.empty()) {
    if (setup.sample != nullptr && setup.options.on_warning && setup.options.reader.empty() &&
        text().delimiter.empty() && is_binary(*setup.sample)) {
      setup.options.on_warning(setup.sample->path() +
                               " holds zero bytes, but is read as lines of text; Java records need "
                               "--schema FILE, and --reader lines says that lines are meant");
    }
  }

  std::unique_ptr<Reader> open(Input& input) const override;
  std::vector<FieldType> field_types() const override { return fields.types(); }

  PlainFields fields;
  bool in_blocks;

 private:
  bool is_binary(Input& sample) const {
    Buffer storage;
    try {
      return LineSplitter(sample, text()).peek(storage, 1).substr(0, 512).find('\0') !=
             std::string_view::npos;
    } catch (const DataError&) {
      return false;  // It is for the task that reads the file to report.
    }
  }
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

std::unique_ptr<InputFormat> make_lines_reader(const ReaderSetup& setup) {
  return std::make_unique<LinesFormat>(setup);
}

}  // namespace sheaf
