#include "jobs/aggregate.hpp"
#include "jobs/jobs.hpp"
#include "sheaf/fields.hpp"

namespace sheaf::jobs {
namespace {

using Function = Aggregate::Function;

struct Column {
  Function function;
  std::string name;
  std::string field{};
  std::size_t place = 0;  // Among a record's fields.
  Aggregate::Rule rule{};
};

struct GroupSettings {
  std::vector<std::string> by;
  std::vector<Column> columns;  // In the order of their flags.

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
    for (Column& column : columns) {
      if (column.function == Function::count) continue;
      column.place = names.size();
      names.push_back(
          column.field.substr(0, column.field.size() - (is_text(column) ? text_mark.size() : 0)));
      column.name += "_" + names.back();
    }
    const std::vector<FieldType> types = setup.read_fields(names).field_types();
    setup.key_type = key.size() == 0
                         ? Type{}
                         : key.bind(types, KeyFields::Typing::as_found, KeyFields::Nulls::allowed);

    Type value{Kind::tuple};
    for (Column& column : columns) {
      column.rule = Aggregate::Rule::of(
          column.function, column.function == Function::count ? FieldType{} : types[column.place],
          is_text(column));
      if (column.rule.is_total() &&
          (types[column.place].kind == Kind::bytes || types[column.place].kind == Kind::md5)) {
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
  static bool is_text(const Column& column) { return column.field.ends_with(text_mark); }
};

struct Row {
  const GroupSettings* settings;
  std::span<const Field> fields;
};

struct Totals {
  using State = Aggregates;
  using Result = Encoded;

  static State start(const Row& row) {
    State totals;
    totals.reserve(row.settings->columns.size());
    for (const Column& column : row.settings->columns) totals.emplace_back(column.rule);
    add(totals, row);
    return totals;
  }

  static void add(State& totals, const Row& row) {
    for (std::size_t i = 0; i < totals.size(); ++i) {
      const Column& column = row.settings->columns[i];
      try {
        totals[i].add(column.function == Function::count ? Field{} : row.fields[column.place]);
      } catch (const Malformed& fault) {
        throw Malformed("field " + column.field + ": " + fault.what());
      }
    }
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

  explicit Group(const Settings& settings) : settings_(settings) {}

  void map(const Record& record, Emit<Encoded, Row, Totals>& emit) {
    emit(settings_.key.encode(record.fields, scratch_), {&settings_, record.fields});
  }

  void look_ahead(const Record& record, Emit<Encoded, Row, Totals>& emit) {
    try {
      emit.expect(settings_.key.encode(record.fields, scratch_));
    } catch (const Malformed&) {
      return;  // map() reports it in its turn.
    }
  }

 private:
  const Settings& settings_;
  Buffer scratch_;
};

}  // namespace

Job group() {
  return job<Group>("group").describe("Aggregate named fields by group",
                                      "sales.csv --by region --count --mean price");
}

}  // namespace sheaf::jobs
