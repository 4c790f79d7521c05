#include "streaming/properties.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <cctype>

#include "sheaf/error.hpp"
#include "sheaf/flags.hpp"

namespace sheaf::streaming {
namespace {

struct Renamed {
  std::string_view old_name;
  std::string_view name;
};

constexpr auto renamed = std::to_array<Renamed>({
    {"mapred.job.name", "mapreduce.job.name"},
    {"mapred.reduce.tasks", "mapreduce.job.reduces"},
    {"mapred.map.tasks", "mapreduce.job.maps"},
    {"mapred.min.split.size", "mapreduce.input.fileinputformat.split.minsize"},
    {"mapred.max.split.size", "mapreduce.input.fileinputformat.split.maxsize"},
    {"mapred.input.dir.recursive", "mapreduce.input.fileinputformat.input.dir.recursive"},
    {"mapred.line.input.format.linespermap", "mapreduce.input.lineinputformat.linespermap"},
    {"key.value.separator.in.input.line",
     "mapreduce.input.keyvaluelinerecordreader.key.value.separator"},
    {"mapred.textoutputformat.separator", "mapreduce.output.textoutputformat.separator"},
    {"mapred.output.compress", "mapreduce.output.fileoutputformat.compress"},
    {"mapred.output.compression.codec", "mapreduce.output.fileoutputformat.compress.codec"},
    {"mapred.output.compression.type", "mapreduce.output.fileoutputformat.compress.type"},
    {"mapred.output.key.comparator.class", "mapreduce.job.output.key.comparator.class"},
    {"mapred.text.key.comparator.options", "mapreduce.partition.keycomparator.options"},
    {"mapred.text.key.partitioner.options", "mapreduce.partition.keypartitioner.options"},
    {"map.output.key.field.separator", "mapreduce.map.output.key.field.separator"},
});

/// Families of properties that bear on what is read, how it is sorted, or what is written.
constexpr auto families_that_matter =
    std::to_array<std::string_view>({"stream.",
                                     "mapreduce.input.",
                                     "mapred.input.",
                                     "mapreduce.output.",
                                     "mapred.output.",
                                     "mapreduce.partition.",
                                     "mapreduce.fieldsel.",
                                     "mapred.data.field.",
                                     "map.output.key.value.",
                                     "reduce.output.key.value.",
                                     "textinputformat.",
                                     "fixedlengthinputformat.",
                                     "mapreduce.totalorderpartitioner.",
                                     "total.order.",
                                     "mapreduce.job.cache.files",
                                     "mapreduce.job.cache.archives",
                                     "mapred.cache.",
                                     "mapreduce.map.skip.",
                                     "mapreduce.reduce.skip.",
                                     "mapred.skip.",
                                     "mapreduce.map.failures.",
                                     "mapreduce.reduce.failures.",
                                     "mapred.max.map.failures.",
                                     "mapred.max.reduce.failures.",
                                     "mapred.linerecordreader.",
                                     "mapreduce.map.env",
                                     "mapreduce.reduce.env",
                                     "mapred.child.env",
                                     "aggregate."});

constexpr auto only_tuning = std::to_array<std::string_view>(
    {"stream.tmpdir", "stream.joindelay.milli", "stream.jobconf.truncate.limit",
     "mapreduce.input.fileinputformat.list-status.num-threads",
     "mapreduce.input.fileinputformat.split.minsize.per.node",
     "mapreduce.input.fileinputformat.split.minsize.per.rack"});

bool would_change_result(std::string_view name) {
  if (std::ranges::count(only_tuning, name) > 0) return false;
  return (name.starts_with("mapred") && name.ends_with(".class") &&
          name.find("shuffle") == std::string_view::npos) ||
         std::ranges::any_of(families_that_matter,
                             [&](std::string_view family) { return name.starts_with(family); });
}

std::string variable(std::string_view name, const std::string& value) {
  std::string entry(name);
  std::ranges::replace_if(
      entry, [](char letter) { return std::isalnum(static_cast<unsigned char>(letter)) == 0; },
      '_');
  return entry + "=" + value;
}

}  // namespace

void Properties::set(const std::string& entry) {
  const std::size_t equals = entry.find('=');
  if (equals == std::string::npos || equals == 0)
    throw UsageError("-D takes NAME=VALUE, not " + excerpt(entry));
  const std::string given = entry.substr(0, equals);
  const auto* known = std::ranges::find(renamed, given, &Renamed::old_name);
  const std::string name(known != renamed.end() ? known->name : given);
  values_[name] = entry.substr(equals + 1);
  spelt_[name] = given;
}

std::optional<std::string> Properties::text(const std::string& name) {
  understood_.insert(name);
  const auto found = values_.find(name);
  return found == values_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::uint64_t> Properties::number(const std::string& name) {
  const std::optional<std::string> value = text(name);
  if (!value) return std::nullopt;
  try {
    return parse_integer(*value, 0, INT64_MAX);
  } catch (const UsageError& error) {
    throw UsageError(spelt_.at(name) + ": " + error.what());
  }
}

bool Properties::is_true(const std::string& name, bool otherwise) {
  const std::optional<std::string> value = text(name);
  if (!value) return otherwise;
  if (!boost::iequals(*value, "true") && !boost::iequals(*value, "false"))
    throw UsageError(spelt_.at(name) + " is true or false");
  return boost::iequals(*value, "true");
}

void Properties::refuse_unsupported() const {
  for (const auto& [name, value] : values_) {
    if (!understood_.contains(name) && would_change_result(name)) {
      throw UsageError("the property " + spelt_.at(name) +
                       " would change the result, and sheaf does not support it");
    }
  }
}

std::vector<std::string> Properties::variables() const {
  std::vector<std::string> entries;
  for (const auto& [name, value] : values_) {
    entries.push_back(variable(name, value));
    const auto* known = std::ranges::find(renamed, name, &Renamed::name);
    if (known != renamed.end()) entries.push_back(variable(known->old_name, value));
  }
  return entries;
}

}  // namespace sheaf::streaming
