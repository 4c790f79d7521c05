#include <tbb/enumerable_thread_specific.h>

#include "cli/command.hpp"
#include "cli/option_flags.hpp"
#include "cli/pipeline.hpp"
#include "cli/record_printing.hpp"
#include "sheaf/map_file.hpp"

namespace sheaf::cli {
namespace {

/// What some keys gave. A few keys are one piece of work, and are printed in their turn.
struct Answers {
  std::span<const std::string_view> keys;
  Buffer lines{};
  std::vector<std::string> absent{};

  std::size_t input_bytes() const { return keys.size_bytes(); }
};

/// The lines that are waiting on a pipe. It ends where their writer pauses, since that may be to
/// wait for the answers.
class WaitingLines final : public ByteSource {
 public:
  WaitingLines(File& file, bool& has_ended) : file_(file), has_ended_(has_ended) {}

  std::size_t read(std::span<char> into) override {
    has_paused_ |= is_at_line_end_ && !file_.is_ready();
    if (has_paused_ || has_ended_) return 0;
    std::optional<std::size_t> count;
    while (!count) count = file_.read(0, into);
    has_ended_ = count == 0;
    // Lines of UTF-16 are read to their end, for only the first has the mark.
    const std::string_view bytes(into.data(), *count);
    is_wide_ |= bytes.find('\0') != std::string_view::npos;
    is_at_line_end_ = !is_wide_ && bytes.ends_with('\n');
    return *count;
  }

 private:
  File& file_;
  bool& has_ended_;
  bool is_at_line_end_ = false;
  bool is_wide_ = false;
  bool has_paused_ = false;
};

class GetCommand final : public Command {
 public:
  using Command::Command;

  void declare(Flags& flags) override {
    flags.heading("Looking up");
    flags.add_switch("--closest", after_, "For a key that is absent, give the next one");
    flags.add_switch("--before", before_, "For a key that is absent, give the one before");
    flags.add("--from", "KEY", from_, "Scan from this key on");
    flags.add("--to", "KEY", to_, "Scan up to this key, which is left out");
    flags.add("--prefix", "KEY", prefix_,
              "Scan the keys that start with this text, or these fields");
    flags.add("--limit", "N", limit_, "End a scan after N pairs");
    flags.add_switch("--raw", raw_, raw_help);
    add_setting_flags(flags, options, registry.readers.at("sequencefile").settings);
  }

  int run(const std::vector<std::string>& operands) override {
    const bool scans = from_ || to_ || prefix_;
    if (operands.empty() || scans == (operands.size() > 1) || (prefix_ && (from_ || to_))) {
      throw UsageError(
          "get takes a directory, and then keys, or - for keys on standard input, or --from and "
          "--to, or --prefix");
    }
    if (scans ? after_ || before_ : limit_.has_value())
      throw UsageError("--limit goes with a scan, and --closest and --before go with keys");
    if (after_ && before_) throw UsageError("--closest and --before look opposite ways; give one");
    MapFileReader reader(operands.front(), options);
    Printer out(*options.files);
    if (scans) return scan(reader, out);

    if (reader.key_type().kind == Kind::tuple)
      advice_ = "; a key is " + reader.key_form() + ", and --prefix takes its leading fields";
    Readers readers(reader);
    if (operands.size() == 2 && operands.back() == "-") {
      look_up_standard_input(readers, out);
    } else {
      look_up(std::vector<std::string_view>(operands.begin() + 1, operands.end()), readers, out);
    }
    return any_absent_ ? 1 : 0;
  }

 private:
  using Readers = tbb::enumerable_thread_specific<MapFileReader>;

  int scan(MapFileReader& reader, Printer& out) const {
    std::string from = from_ ? reader.parse_key(*from_) : "";
    if (prefix_) from = reader.parse_prefix(*prefix_);
    std::optional<std::string> to = prefix_ ? MapFileReader::end_of_prefix(from) : std::nullopt;
    if (to_) to = reader.parse_key(*to_);
    const auto print = [&](const MapFileReader::Entry& entry) {
      append_record(reader.record_type(), entry.record, raw_, out.line());
      out.print("");
    };
    if (to && from > *to) console.warn("--from comes after --to in the order of these keys");
    if (reader.scan(from, to, print, limit_.value_or(UINT64_MAX)) == 0) {
      console.note(prefix_ && !reader.has_text_keys()
                       ? "no key starts with these fields; each must be whole"
                       : "no key is in that range");
    }
    out.flush();
    return 0;
  }

  void look_up_standard_input(Readers& readers, Printer& out) {
    const std::unique_ptr<File> file = options.files->open("-");
    const ReadRequest request;
    Options as_lines;
    as_lines.reader = "lines";
    const std::unique_ptr<InputFormat> lines =
        registry.readers.at("lines").make({as_lines, request, nullptr});

    for (bool has_ended = false; !has_ended;) {
      Input input("-", std::make_unique<WaitingLines>(*file, has_ended), {}, 128 * kib);
      for_each_batch(*lines, input, [&](const Batch& batch) {
        std::vector<std::string_view> keys;
        for (const Batch::Item& line : batch.records) {
          if (!line.bytes.empty()) keys.push_back(line.bytes);
        }
        look_up(keys, readers, out);
      });
    }
  }

  void look_up(std::span<const std::string_view> keys, Readers& readers, Printer& out) {
    constexpr std::size_t keys_per_piece = 16;
    const auto cut = [&](Answers& answers) {
      answers = {keys.first(std::min(keys.size(), keys_per_piece))};
      keys = keys.subspan(answers.keys.size());
      return !answers.keys.empty();
    };
    const auto find = [&](Answers& answers) {
      for (const std::string_view key : answers.keys) answer(readers.local(), key, answers);
    };
    const auto print = [&](const Answers& answers) {
      out.print(answers.lines.view());
      for (const std::string& key : answers.absent)
        console.note(excerpt(key) + " is absent" + advice_);
      any_absent_ |= !answers.absent.empty();
    };
    run_in_order<Answers>(cut, find, print);
    out.flush();
  }

  void answer(MapFileReader& reader, std::string_view text, Answers& answers) const {
    std::optional<std::string> key = reader.parse_key(text);
    if (after_ || before_)
      key =
          reader.closest(*key, before_ ? MapFileReader::Side::before : MapFileReader::Side::after);
    const auto add = [&](const MapFileReader::Entry& entry) {
      append_record(reader.record_type(), entry.record, raw_, answers.lines);
    };
    if (!key || reader.get(*key, add) == 0) answers.absent.emplace_back(text);
  }

  bool after_ = false;
  bool before_ = false;
  bool raw_ = false;
  std::optional<std::string> from_;
  std::optional<std::string> to_;
  std::optional<std::string> prefix_;
  std::optional<std::uint64_t> limit_;
  std::string advice_;  // For a key that is absent.
  bool any_absent_ = false;
};

}  // namespace

std::unique_ptr<Command> get_command(Context& context) {
  return std::make_unique<GetCommand>(context);
}

}  // namespace sheaf::cli
