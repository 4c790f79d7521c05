#include "text/csv_header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "sheaf/error.hpp"
#include "sheaf/fields.hpp"
#include "sheaf/record.hpp"
#include "text/csv_rows.hpp"
#include "text/text_format.hpp"

namespace sheaf {
namespace {

constexpr std::size_t rows_to_look_at = 24;

struct Row {
  std::vector<std::string> cells;  // Without spaces around them.
  std::string_view text;
  std::size_t filled = 0;
};

/// The first rows that hold anything, read with one separator.
struct Table {
  char separator = ',';
  std::vector<Row> rows{};
  std::size_t width = 0;     // The commonest number of cells.
  std::size_t agreeing = 0;  // The rows that have it.

  auto merit() const { return std::pair(width > 1, agreeing); }
};

Table read_table(std::string_view text, bool is_whole, char separator) {
  Table table{separator};
  CsvRows parser(separator, true);
  std::map<std::size_t, std::size_t> widths;
  const Lines lines(text);
  for (std::size_t at = 0, start = 0; at < text.size() && table.rows.size() < rows_to_look_at;) {
    const Lines::Line line = lines.line_at(at, at);
    if (line.next > text.size() && !is_whole) break;
    if (!parser.is_inside_row()) start = at;
    const std::size_t end = at + line.text.size();
    at = std::min(line.next, text.size());
    Row row{{}, text.substr(start, at - start)};
    try {
      if (!parser.add_line(line.text, text.substr(end, at - end))) continue;
      for (const std::string_view cell : parser.cells())
        row.cells.emplace_back(without_spaces(cell));
    } catch (const Malformed&) {
      row.cells = {std::string(line.text)};
    }
    row.filled = row.cells.size() - static_cast<std::size_t>(std::ranges::count(row.cells, ""));
    if (row.filled == 0) continue;
    ++widths[row.cells.size()];
    table.rows.push_back(std::move(row));
  }
  // Titles have one cell, and in a short file they may outnumber the rows of the table.
  for (const auto& [width, count] : widths) {
    if (count < table.agreeing &&
        (table.width > 1 || count < 2 || table.rows.back().cells.size() != width))
      continue;
    table.width = width;
    table.agreeing = count;
  }
  return table;
}

Table choose_table(std::string_view text, bool is_whole, std::string_view separators) {
  std::vector<Table> tables;
  for (const char separator : separators) {
    if (tables.empty() || text.substr(0, 4096).find(separator) != std::string_view::npos) {
      tables.push_back(read_table(text, is_whole, separator));
    }
  }
  std::ranges::stable_sort(tables, std::greater(), &Table::merit);
  if (tables.size() > 1 && tables[0].width > 1 && tables[0].merit() == tables[1].merit()) {
    throw Malformed(
        fmt::format("both {:?} and {:?} could be the separator; choose with --separator",
                    tables[0].separator, tables[1].separator));
  }
  return std::move(tables.front());
}

/// A title fills one cell, or under half of a wide table's.
const Row& choose_header(const Table& table, std::span<const std::string> wanted) {
  const auto has_wanted = [&](const Row& row) {
    return row.cells.size() >= table.width &&
           std::ranges::all_of(wanted, [&](const std::string& name) {
             return find_name(row.cells, name).has_value();
           });
  };
  const auto is_no_title = [&](const Row& row) {
    return row.filled > 1 && 2 * row.filled > table.width;
  };
  auto header = wanted.empty() ? table.rows.end() : std::ranges::find_if(table.rows, has_wanted);
  if (header == table.rows.end()) header = std::ranges::find_if(table.rows, is_no_title);
  // In a table of two columns, an unnamed first one makes a header look like a title.
  const Row& first = table.rows.front();
  const bool has_index_column = first.cells.size() == table.width && first.cells.front().empty();
  return header == table.rows.end() || (wanted.empty() && has_index_column) ? first : *header;
}

std::vector<std::string> names_of(const Row& header) {
  std::vector<std::string> names = header.cells;
  while (names.back().empty()) names.pop_back();
  std::set<std::string> seen;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i].empty()) names[i] = fmt::format("column{}", i + 1);
    if (!seen.insert(names[i]).second) {
      throw Malformed("the header has the name " + excerpt(names[i]) +
                      " twice; if the file has no header, name its columns with --columns");
    }
  }
  return names;
}

}  // namespace

CsvHeader find_csv_header(std::string_view head, bool is_whole, const Options& options,
                          std::span<const std::string> wanted) {
  CsvHeader header;
  const SettingValues& settings = options.settings;
  const std::optional<std::uint64_t> skip_rows = settings.number(skip_rows_setting);
  std::string separators =
      settings.has(separator_setting) ? settings.text(separator_setting) : ",;\t|";
  const Lines lines(head);
  if (const Lines::Line first = lines.line_at(0, 0);
      first.text.size() == 5 && first.text.starts_with("sep=")) {
    separators = first.text.substr(4);  // Excel's own way to say it.
    header.size = std::min(first.next, head.size());
  }
  for (std::size_t row = 0; row < skip_rows.value_or(0); ++row) {
    const std::size_t next = lines.line_at(header.size, header.size).next;
    if (next > head.size() && !is_whole)
      throw Malformed("--skip-rows passes over more than the limit of 256 KiB");
    header.size = std::min(next, head.size());
    if (next > head.size()) break;
  }

  const Table table = choose_table(head.substr(header.size), is_whole, separators);
  header.separator = table.separator;
  std::ranges::copy(settings.all(columns_setting), std::back_inserter(header.names));
  if (!header.names.empty()) return header;
  if (table.rows.empty()) {
    if (!is_whole || head.find('"', header.size) != std::string_view::npos) {
      throw Malformed("no header row ends within the limit of 256 KiB; is a quote left open?");
    }
    return header;
  }
  const Row& row = skip_rows ? table.rows.front() : choose_header(table, wanted);
  for (const Row* title = table.rows.data(); title != &row; ++title) {
    header.titles.emplace_back(Lines(title->text).line_at(0, 0).text);
  }
  header.names = names_of(row);
  header.size = static_cast<std::size_t>(row.text.data() + row.text.size() - head.data());
  header.padded = row.text.find(std::string{table.separator, ' '}) != std::string_view::npos;
  return header;
}

}  // namespace sheaf
