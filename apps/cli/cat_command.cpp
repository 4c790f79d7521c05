#include <limits>

#include "cli/command.hpp"
#include "cli/option_flags.hpp"
#include "cli/record_text.hpp"
#include "sheaf/input_opener.hpp"
#include "sheaf/tolerance.hpp"

namespace sheaf::cli {
namespace {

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
    Tolerance tolerance(options.skip_bad);
    Printer out(*options.files);
    for (const ListedDirectory& directory : opener.list().directories) {
      for (const ListedFile& file : directory.files) {
        if (left_ == 0) break;
        const std::string path = join_path(directory.path, file.name);
        if (explain_) {
          Input input = opener.open(path, file);
          left_ -=
              explain(input, options, left_, [&](std::string_view line) { out.print_line(line); });
        } else {
          print_file(opener, path, file, tolerance, out);
        }
      }
    }
    out.flush();
    for (const std::string& loss : tolerance.losses()) console.warn("skipped " + loss);
    return 0;
  }

 private:
  /// Unlike a job, cat chooses a reader for each file, so it can show a tree of mixed formats.
  void print_file(InputOpener& opener, const std::string& path, const ListedFile& file,
                  Tolerance& tolerance, Printer& out) {
    const std::unique_ptr<InputFormat> format =
        opener.make_format({ReadRequest::Shape::records}, path, &file);
    const Type type = format->record_type();
    Input input = opener.open(path, file);
    const std::unique_ptr<Reader> reader = format->open(input);
    Batch batch;
    for (bool more = true; more && left_ > 0; batch.clear()) {
      try {
        more = tolerance.read(*reader, input, batch);
      } catch (const Error&) {
        print_batch(type, input, batch, out);
        if (left_ > 0) throw;
      }
      print_batch(type, input, batch, out);
    }
  }

  void print_batch(const Type& type, const Input& input, const Batch& batch, Printer& out) {
    for (const Batch::Item& item : batch.records) {
      if (left_ == 0) return;
      try {
        append_record(type, item.bytes, raw_, out.line());
      } catch (const Malformed& fault) {
        input.fail(item.offset, fault.what());
      }
      out.end_line();
      --left_;
    }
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
