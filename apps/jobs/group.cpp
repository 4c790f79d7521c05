#include "jobs/aggregate.hpp"
#include "jobs/jobs.hpp"
#include "sheaf/fields.hpp"

namespace sheaf::jobs {
namespace {

using Function = Aggregate::Function;

struct Total {
  Function function;
  std::string name;
  std::string field{};
  std::size_t place = 0;  // Among a record's fields.
  Aggregate::Rule rule{};
};

struct GroupSettings {
  std::vector<std::string> by;
  std::vector<Total> columns;  // In the order of their flags.

  KeyFields key;

  void declare(Flags& flags) {
    flags.add("--by", "FIELD,...", by,
              "The fields of a group, as for sort --key; with none, all is one group");
    flags.add(
        {"--count", "", "The number of records; the default",
         [this](const std::string& /*text*/) { columns.push_back({Function::count, "count"}); }});
    const auto add = [&](Function function, const std::string& name, const std::string& help) {
      const auto set = [this, function, name](const std::string& field) {
        columns.push_back({function, name, field});
      };
      flags.add({"--" + name, "FIELD", help, set, true});
    };
    add(Function::sum, "sum", "The exact total");
    add(Function::min, "min", "The least; FIELD:text compares text that spells numbers as text");
    add(Function::max, "max", "The greatest, likewise");
    add(Function::mean, "mean", "The mean of the values that are not null or blank");
  }

  void prepare(Setup& setup) {
    if (columns.empty()) columns.push_back({Function::count, "count"});
    key = KeyFields(by);
    std::vector<std::string> names = key.names();
    for (Total& column : columns) {
      if (column.function == Function::count) continue;
      column.place = names.size();
      names.push_back(
          column.field.substr(0, column.field.size() - (is_text(column) ? text_mark.size() : 0)));
      column.name += "_" + names.back();
    }
    const std::vector<Type> types = setup.read_fields(names).field_types();
    setup.key_type = key.size() == 0
                         ? Type{}
                         : key.bind(types, KeyFields::Typing::as_found, KeyFields::Nulls::allowed);

    Type value{Kind::tuple};
    for (Total& column : columns) {
      column.rule = Aggregate::Rule::of(
          column.function, column.function == Function::count ? Type{} : types[column.place],
          is_text(column));
      if (column.rule.is_total() && is_string(usual_kind(types[column.place])) &&
          !sheaf::is_text(usual_kind(types[column.place]))) {
        throw UsageError("the field " + excerpt(column.field) +
                         " holds bytes, which cannot be added up; if they are digits, declare them "
                         "as latin1<N> or text");
      }
      value.parts.push_back(column.rule.result_type());
      value.names.push_back(column.name);
    }
    if (columns.size() == 1)
      value = {value.parts.front().kind, value.parts.front().parts, value.names};
    setup.value_type = value;
  }

 private:
  static constexpr std::string_view text_mark = ":text";
  static bool is_text(const Total& column) { return column.field.ends_with(text_mark); }
};

/// The batch that a mapper is at.
struct Rows {
  const GroupSettings& settings;
  Task task;
  const Batch* batch = nullptr;
  std::vector<Field> fields{};

  std::size_t width = 0;

  std::span<Field> at(std::size_t row) { return {fields.data() + row * width, width}; }
  [[noreturn]] void fail(std::size_t row, const Total& total, const Malformed& fault) const {
    task.set_record(batch->records[row]);
    throw Malformed("field " + total.field + ": " + fault.what());
  }
};

struct Row {
  static constexpr bool lasts_for_batch = true;
  Rows* rows;
  std::size_t index;
};

struct Totals {
  using State = Aggregates;
  using Result = Encoded;

  static State start(const Row& row) {
    State totals;
    totals.reserve(row.rows->settings.columns.size());
    for (const Total& column : row.rows->settings.columns) totals.emplace_back(column.rule);
    add(totals, row);
    return totals;
  }

  static constexpr bool add_returns_growth = true;
  [[gnu::always_inline]] static std::size_t add(State& totals, const Row& row) {
    std::size_t growth = 0;
    const Field* const fields = row.rows->at(row.index).data();
    for (Aggregate* total = totals.data(); const Total& column : row.rows->settings.columns) {
      try {
        if (column.function == Function::count) {
          total++->count();
        } else {
          growth += total++->add(fields[column.place]);
        }
      } catch (const Malformed& fault) {
        row.rows->fail(row.index, column, fault);
      }
    }
    return growth;
  }

  static void merge(State& totals, const State& other) {
    for (std::size_t i = 0; i < totals.size(); ++i) totals[i].merge(other[i]);
  }

  static std::string finish(const State& totals) {
    Buffer out;
    for (const Aggregate& total : totals) total.finish(totals.size() > 1, out);
    return std::string(out.view());
  }
};

class Group {
 public:
  using Settings = GroupSettings;
  static constexpr bool stateless = true;

  Group(const Task& task, const Settings& settings) : rows_{settings, task} {}

  void map(const Batch& batch, Emit<Encoded, Row, Totals>& emit) {
    rows_.batch = &batch;
    rows_.width = batch.columns.size();
    batch.copy_rows(rows_.fields);
    for (std::size_t row = 0, count = batch.records.size(); row < count; ++row) {
      const std::span<Field> fields = rows_.at(row);
      rows_.task.set_record(batch.records[row]);
      // Folding is not in the order of the rows, so the first bad cell must be found here.
      for (const Total& column : rows_.settings.columns) {
        try {
          if (column.function != Function::count) column.rule.parse(fields[column.place]);
        } catch (const Malformed& fault) {
          rows_.fail(row, column, fault);
        }
      }
      emit(rows_.settings.key.encode(fields, scratch_), {&rows_, row});
    }
  }

 private:
  Rows rows_;
  Buffer scratch_;
};

}  // namespace

Job group() {
  return job<Group>("group").describe("Aggregate named fields by group",
                                      "sales.csv --by region --count --mean price");
}

}  // namespace sheaf::jobs
