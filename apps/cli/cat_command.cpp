#include <limits>

#include "cli/command.hpp"
#include "cli/option_flags.hpp"
#include "cli/record_printing.hpp"
#include "sheaf/detail/input_opener.hpp"
#include "sheaf/detail/inspect.hpp"
#include "sheaf/detail/tolerance.hpp"

namespace sheaf::cli {
namespace {

/// The records of each file in turn. Unlike a job, it chooses a reader for each, so it can show a
/// tree of mixed formats.
class RecordSource {
 public:
  /// All but the limit must outlive it.
  RecordSource(InputOpener& opener, const Listing& listing, Tolerance& tolerance,
               std::uint64_t limit)
      : opener_(opener), directories_(listing.directories), tolerance_(tolerance), left_(limit) {}

  bool fill(Stretch& stretch) {
    if (left_ == 0 || (!reader_ && !open_next())) return false;
    stretch.path = input_->path();
    stretch.type = type_;
    std::vector<Batch::Item>& records = stretch.batch.records;
    try {
      if (!tolerance_.read(*reader_, *input_, stretch.batch)) reader_.reset();
    } catch (const Error&) {
      if (records.size() < left_) throw;
    }
    records.resize(std::min<std::uint64_t>(records.size(), left_));
    left_ -= records.size();
    return true;
  }

 private:
  bool open_next() {
    if (directories_.empty()) return false;
    const ListedDirectory& directory = directories_.front();
    const ListedFile& file = directory.files[next_file_++];
    if (next_file_ == directory.files.size()) {
      directories_ = directories_.subspan(1);
      next_file_ = 0;
    }
    const std::string path = join_path(directory.path, file.name);
    format_ = opener_.make_format({ReadRequest::Shape::records}, path, &file);
    type_ = format_->record_type();
    reader_ = format_->open(input_.emplace(opener_.open(path, file)));
    return true;
  }

  InputOpener& opener_;
  std::span<const ListedDirectory> directories_;
  std::size_t next_file_ = 0;
  Tolerance& tolerance_;
  std::uint64_t left_;
  std::unique_ptr<InputFormat> format_;
  Type type_;
  std::optional<Input> input_;
  std::unique_ptr<Reader> reader_;
};

class CatCommand final : public Command {
 public:
  using Command::Command;

  void declare(Flags& flags) override {
    flags.heading("Printing");
    flags.add_switch("--raw", raw_, raw_help);
    flags.add("--limit", "N", left_, "Stop after N records");
    flags.add_switch("--explain", explain_,
                     "Each field's offset, bytes and value, up to where the schema fails");
    add_listing_flags(flags, options);
    add_reader_flags(flags, options, registry);
  }

  int run(const std::vector<std::string>& operands) override {
    take_inputs(operands);
    InputOpener opener(options, registry, 128 * kib);
    const Listing listing = opener.list();
    refuse_unused_settings(options, registry, opener, listing);
    Printer out(*options.files);
    if (explain_) {
      if (raw_ || options.skip_bad > 0 || options.settings.has("record-size"))
        throw UsageError("--explain takes no --raw, --skip-bad or --record-size");
      explain_all(opener, listing, out);
      return 0;
    }
    Tolerance tolerance(options.skip_bad);
    RecordSource records(opener, listing, tolerance, left_);
    print_records([&](Stretch& stretch) { return records.fill(stretch); }, raw_, out);
    for (const std::string& loss : tolerance.losses()) console.warn("skipped " + loss);
    return 0;
  }

 private:
  void explain_all(InputOpener& opener, const Listing& listing, Printer& out) {
    for (const ListedDirectory& directory : listing.directories) {
      for (const ListedFile& file : directory.files) {
        if (left_ == 0) break;
        Input input = opener.open(join_path(directory.path, file.name), file);
        left_ -=
            explain(input, options, left_, [&](std::string_view line) { out.print_line(line); });
      }
    }
    out.flush();
  }

  bool raw_ = false;
  bool explain_ = false;
  std::uint64_t left_ = std::numeric_limits<std::uint64_t>::max();
};

}  // namespace

std::unique_ptr<Command> cat_command(Context& context) {
  return std::make_unique<CatCommand>(context);
}

}  // namespace sheaf::cli
