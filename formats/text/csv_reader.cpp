#include <fmt/format.h>

#include <algorithm>

#include "detect/utf8.hpp"
#include "entries.hpp"
#include "sheaf/fields.hpp"
#include "text/csv_header.hpp"
#include "text/csv_rows.hpp"
#include "text/row_layout.hpp"
#include "text/text_format.hpp"

namespace sheaf {
namespace {

constexpr std::string_view not_utf8 =
    "is not UTF-8; name the file's encoding, as in --encoding windows-1252";

/// Reads past the header.
CsvHeader take_header(Input& input, LineSplitter& lines, Buffer& storage, const Options& options,
                      std::span<const std::string> wanted) {
  const std::string_view head = lines.peek(storage, csv_head_size);
  try {
    CsvHeader header = find_csv_header(head, input.exhausted(), options, wanted);
    if (!std::ranges::all_of(header.names, is_utf8))
      throw Malformed(fmt::format("the header {}", not_utf8));
    input.consume(header.size);
    return header;
  } catch (const Malformed& fault) {
    input.fill(storage, head.size() + 1);  // If the text ended in damage, that is the cause.
    input.fail(input.offset(), fault.what());
  }
}

class CsvFormat final : public TextFormat {
 public:
  explicit CsvFormat(const ReaderSetup& setup)
      : TextFormat(setup), options(setup.options), packs_rows(setup.request.wants_bytes()) {
    if (const std::string separator = options.settings.text(separator_setting);
        separator.size() > 1 || separator == "\"") {
      throw UsageError("--reader csv takes a --separator of one character");
    }
    if (setup.sample != nullptr) {
      Buffer storage;
      LineSplitter lines(*setup.sample, text());
      CsvHeader header = take_header(*setup.sample, lines, storage, options, setup.request.fields);
      for (const std::string& title : header.titles) {
        if (options.on_warning) {
          options.on_warning(
              fmt::format("{}: took {} for a title above the header (see --skip-rows)",
                          setup.sample->path(), excerpt(title)));
        }
      }
      columns = std::move(header.names);
    }
    if (columns.empty()) columns = setup.request.fields;
    for (const std::string& name : setup.request.fields) {
      wanted.push_back(find_field(columns, name));
      wanted_names.push_back(columns[wanted.back()]);
    }
  }

  std::unique_ptr<Reader> open(Input& input) const override;
  std::string why_not_cut(std::string_view /*head*/) const override {
    return "a line break in CSV may be inside a quoted cell";
  }
  Type record_type() const override { return row_type(columns); }
  std::vector<Type> field_types() const override { return {wanted.size(), Type{Kind::cell}}; }
  /// The head of a file is read, and so decoded, as one batch.
  std::size_t working_bytes() const override { return 6 * csv_head_size; }

  const Options& options;
  bool packs_rows;
  std::vector<std::string> columns;
  std::vector<std::size_t> wanted;
  std::vector<std::string> wanted_names;
};

class CsvReader final : public TextReader {
 public:
  CsvReader(Input& input, const CsvFormat& format) : TextReader(input, format), format_(format) {}

  bool read(Batch& batch) override {
    if (!rows_ && !start(batch.storage)) return false;
    CsvRows& rows = *rows_;
    const bool more =
        lines().split(batch.storage, [&](std::string_view line, std::uint64_t offset) {
          if (!rows.is_inside_row()) row_offset_ = offset;
          try {
            const std::string_view line_end(line.data() + line.size(),
                                            input().offset() - offset - line.size());
            const bool is_complete = rows.add_line(line, line_end);
            row_is_utf8_ &= is_utf8(line);
            if (is_complete) add_row(rows, batch);
          } catch (const Malformed& fault) {
            row_is_utf8_ = true;
            fail_line(row_offset_, fmt::format("the row {}: {}", excerpt(line), fault.what()));
          }
        });
    if (!more && rows.is_inside_row() && !input().has_grown())
      input().fail(row_offset_, "a quote in this row is never closed");
    return more;
  }

 private:
  bool start(Buffer& storage) {
    header_ = take_header(input(), lines(), storage, format_.options, format_.wanted_names);
    if (header_.names.empty()) return false;
    // A job that wants only some fields does not mind what other columns a file has.
    const std::vector<std::string>& needed =
        format_.packs_rows ? format_.columns : format_.wanted_names;
    for (const std::string& name : needed) {
      if (const auto place = find_name(header_.names, name)) places_.push_back(*place);
    }
    if (places_.size() < needed.size() ||
        (format_.packs_rows && header_.names.size() > needed.size())) {
      input().fail(0,
                   fmt::format("its columns are {}, but those of the first file are {}",
                               fmt::join(header_.names, ", "), fmt::join(format_.columns, ", ")));
    }
    for (const std::string& name : format_.wanted_names)
      wanted_places_.push_back(find_field(header_.names, name));
    rows_.emplace(header_.separator, header_.padded);
    return true;
  }

  void add_row(const CsvRows& rows, Batch& batch) {
    const std::span<const std::string_view> cells = rows.cells();
    const std::size_t width = header_.names.size();
    const auto is_blank = [](std::string_view cell) { return without_spaces(cell).empty(); };
    if (!row_is_utf8_) throw Malformed(fmt::format("it {}", not_utf8));
    // Spreadsheets save empty rows as separators, and files that were joined repeat their header.
    if (std::ranges::all_of(cells, is_blank) ||
        (width > 1 && std::ranges::equal(cells, header_.names)))
      return;
    if (cells.size() < width || !std::ranges::all_of(cells.subspan(width), is_blank)) {
      throw Malformed(fmt::format(
          "it has {} cell{}, but the header has {} (see --separator, --skip-rows and --skip-bad)",
          cells.size(), cells.size() == 1 ? "" : "s", width));
    }
    std::string_view record;
    if (format_.packs_rows) {
      packed_.clear();
      for (const std::size_t place : places_) append_cell(cells[place], packed_);
      record = batch.arena.copy(packed_.view());
    }
    batch.add(record, row_offset_);
    for (std::size_t i = 0; i < wanted_places_.size(); ++i)
      batch.add_field(i, Field::of_bytes(cells[wanted_places_[i]]));
  }

  const CsvFormat& format_;
  CsvHeader header_;
  std::optional<CsvRows> rows_;
  std::vector<std::size_t> places_;  // In this file, of the job's columns.
  std::vector<std::size_t> wanted_places_;
  std::uint64_t row_offset_ = 0;
  bool row_is_utf8_ = true;
  Buffer packed_;
};

std::unique_ptr<Reader> CsvFormat::open(Input& input) const {
  return std::make_unique<CsvReader>(input, *this);
}

}  // namespace

ReaderEntry csv_reader() {
  const auto recognises = [](const Probe& probe) {
    return probe.request.wants_table() && (probe.suffix == ".csv" || probe.suffix == ".tsv");
  };
  return {make_format<CsvFormat>,
          recognises,
          {encoding_setting, separator_setting, columns_setting, skip_rows_setting}};
}

}  // namespace sheaf
