#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "entries.hpp"
#include "print/cells.hpp"
#include "sheaf/formats.hpp"
#include "sheaf/scan.hpp"
#include "text/line_writer.hpp"

namespace sheaf {
namespace {

constexpr Setting keep_formulas{"keep-formulas", Setting::Form::toggle, "",
                                "Put no ' before CSV text that a spreadsheet would run"};

/// Whether a spreadsheet would run the text as a formula. A signed number is only a number.
bool looks_like_formula(std::string_view text) {
  static constexpr ByteSet starts("=+-@\t\r");
  if (text.size() < 2 || !starts.has(text.front())) return false;
  double number = 0;
  const bool is_signed = text.front() == '+' || text.front() == '-';
  return !is_signed || std::from_chars(text.begin() + 1, text.end(), number).ptr != text.end();
}

void append_cell(std::string_view text, bool guards_formulas, Buffer& out) {
  const bool guarded = guards_formulas && looks_like_formula(text);
  // Semicolons, tabs and bars are quoted too, since readers try them as separators.
  static constexpr ByteSet special(",;\t|\"\r\n");
  const bool quoted = guarded || special.count_in(text) > 0 || text.starts_with(' ');
  if (!quoted) {
    out.append(text);
    return;
  }
  out.append(guarded ? "\"'" : "\"");
  for (const char letter : text) {
    if (letter == '"') out.push_back('"');
    out.push_back(letter);
  }
  out.push_back('"');
}

std::vector<std::string> columns_of(const Type& type, const std::string& otherwise) {
  if (type.kind == Kind::null) return {};
  const Type& inner = unwrapped(type);
  if (inner.kind == Kind::record) return inner.layout->columns();
  if (!type.names.empty()) return type.names;
  if (inner.kind != Kind::tuple) return {otherwise};
  std::vector<std::string> names = inner.names;
  while (names.size() < inner.parts.size())
    names.push_back(fmt::format("{}{}", otherwise, names.size() + 1));
  return names;
}

/// The cells of a key or a value, put in the order of their columns.
class Side final : public CellVisitor {
 public:
  Side(const Type& type, const std::vector<std::string>& columns, bool guards_formulas)
      : type_(type), columns_(columns), guards_formulas_(guards_formulas), cells_(columns.size()) {}

  /// Appends each cell and a comma.
  void append(std::string_view encoded, Buffer& out) {
    if (columns_.empty()) return;
    next_ = 0;
    const Kind kind = unwrapped(type_).kind;
    visit(type_, encoded, kind == Kind::tuple || kind == Kind::record);
    for (Buffer& cell : cells_) {
      out.append(cell.view());
      out.push_back(',');
      cell.clear();
    }
  }

 private:
  void cell_name(std::string_view name) override {
    if (next_ < columns_.size() && columns_[next_] == name) return;
    next_ = static_cast<std::size_t>(std::ranges::find(columns_, name) - columns_.begin());
    if (next_ == columns_.size()) {
      throw Error("a record has the field " + excerpt(name) +
                  ", which the first records lack, so it has no column; declare it with --columns, "
                  "or use --writer jsonl");
    }
  }

  void cell(const Field& field) override {
    if (next_ == cells_.size())
      throw Error("a record has more values than columns; --writer jsonl can carry it");
    Buffer& out = cells_[next_++];
    if (field.kind == Kind::text) {
      append_cell(field.bytes, guards_formulas_, out);
    } else {
      text_of_cell(field, out);
    }
  }

  const Type& type_;
  const std::vector<std::string>& columns_;
  bool guards_formulas_;
  std::vector<Buffer> cells_;
  std::size_t next_ = 0;
};

class CsvWriter final : public LineWriter {
 public:
  explicit CsvWriter(const WriterSetup& setup)
      : LineWriter(setup),
        key_columns_(columns_of(key(), "key")),
        value_columns_(columns_of(value(), "value")),
        guards_formulas_(!setup.options.settings.has(keep_formulas)) {
    const auto is_in_value = [&](const std::string& name) {
      return std::ranges::count(value_columns_, name) > 0;
    };
    if (value().kind == Kind::record && !key().names.empty() &&
        std::ranges::all_of(key_columns_, is_in_value)) {
      key_columns_.clear();
    }
  }

  void encode(std::span<const Pair> pairs, Chunk& chunk) const override {
    Side keys(key(), key_columns_, guards_formulas_);
    Side values(value(), value_columns_, guards_formulas_);
    for (const Pair& pair : pairs) {
      const std::size_t start = chunk.bytes.size();
      keys.append(pair.key, chunk.bytes);
      values.append(pair.value, chunk.bytes);
      end_row(start, chunk.bytes);
    }
  }

 private:
  /// An empty line would be taken for no row at all.
  static void end_row(std::size_t start, Buffer& out) {
    if (out.size() > start) out.resize(out.size() - 1);
    out.append(out.size() == start ? "\"\"\n" : "\n");
  }

  std::string heading() const override {
    Buffer row;
    for (const auto* columns : {&key_columns_, &value_columns_}) {
      for (const std::string& name : *columns) {
        append_cell(name, guards_formulas_, row);
        row.push_back(',');
      }
    }
    if (!row.empty()) end_row(0, row);
    return std::string(row.view());
  }

  std::vector<std::string> key_columns_;
  std::vector<std::string> value_columns_;
  bool guards_formulas_;
};

}  // namespace

WriterEntry csv_writer() {
  return {make_format<CsvWriter>, {codec::compress_setting, keep_formulas}};
}

}  // namespace sheaf
