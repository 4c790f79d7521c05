#include "prepare/planned_job.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "prepare/pair_store.hpp"
#include "sheaf/input_source.hpp"
#include "split/plan_check.hpp"
#include "split/strategies.hpp"

namespace sheaf {
namespace {

/// The first file that holds anything.
std::optional<Slice> find_sample(const Listing& listing) {
  for (std::uint32_t directory = 0; directory < listing.directories.size(); ++directory) {
    const std::vector<ListedFile>& files = listing.directories[directory].files;
    for (std::uint32_t file = 0; file < files.size(); ++file) {
      if (files[file].size > 0 || files[file].is_stream) return Slice{directory, file};
    }
  }
  return std::nullopt;
}

std::uint64_t split_size(const Options& options, const Listing& listing) {
  return options.split_size > 0 ? options.split_size : default_split_size(listing.bytes());
}

/// For a mapper that wants only the names of its files.
class NoRecords final : public InputFormat, public Reader {
  std::unique_ptr<Reader> open(Input& /*input*/) const override {
    return std::make_unique<NoRecords>();
  }
  std::string why_not_cut(std::string_view /*head*/) const override {
    return "the job takes only its name";
  }
  bool read(Batch& /*batch*/) override { return false; }
};

/// Each mapper's share of arguments of the form NAME=PATH.
std::vector<std::vector<std::string>> inputs_by_mapper(const Step& step, const Options& options) {
  if (step.programs.size() == 1) return {options.inputs};
  std::vector<std::string> names;
  names.reserve(step.programs.size());
  for (const auto& program : step.programs) names.push_back(program->input_name());
  const std::string usage =
      fmt::format("this job takes its inputs as {}=PATH", fmt::join(names, "=PATH "));

  std::vector<std::vector<std::string>> inputs(names.size());
  for (const std::string& argument : options.inputs) {
    const std::size_t equals = argument.find('=');
    const auto name = std::ranges::find(names, argument.substr(0, equals));
    if (equals == std::string::npos || name == names.end())
      throw UsageError(usage + ", not " + excerpt(argument));
    inputs[static_cast<std::size_t>(name - names.begin())].push_back(argument.substr(equals + 1));
  }
  if (std::ranges::any_of(inputs, &std::vector<std::string>::empty)) throw UsageError(usage);
  return inputs;
}

}  // namespace

MakeInput usual_input(const Registry& registry, const Budget& budget) {
  return [&registry, size = budget.read_bytes](
             const Options& options, std::size_t /*input*/) -> std::unique_ptr<InputSource> {
    if (options.pairs != nullptr) return input_from(*options.pairs, size);
    if (options.make_input) return options.make_input(options);
    return file_input(options, registry, size);
  };
}

Source::Source(const Program& program, Options options, std::size_t source_index,
               const Registry& registry, const MakeInput& make_input)
    : index(source_index),
      options_(std::move(options)),
      registry_(registry),
      make_input_(make_input) {
  job = program.prepare(*this);
  if (!format) read(job.request);

  if (options_.reducers == 0)
    job.combine = job.last_combine = job.reduce = nullptr;  // As in Hadoop.
  if (job.reduce) {
    job.output_key = key_type.value_or(job.output_key);
    job.output_value = value_type.value_or(job.output_value);
  } else {
    job.map_key = job.output_key = key_type.value_or(job.map_key);
    job.map_value = job.output_value = value_type.value_or(job.map_value);
    job.reduce = job.finish_fold;
    job.stateless_reducer = true;
  }
  if (!directory_fields.empty()) partition_by_directory();
  reading_bytes = format->working_bytes() + input->working_bytes(plan.listing);
  split();
}

/// Each directory then has one part.
void Source::partition_by_directory() {
  if (options_.reducers == 0)
    throw UsageError("--directory-by needs a reducer to gather the records of each value");
  job.map_key = {Kind::tuple, {{Kind::text}}};
  job.partitioner = [](std::string_view key, std::uint32_t parts) {
    return hadoop_partition(hadoop_hash(Kind::text, key.substr(0, key.find('\0'))), parts);
  };
}

WriterTraits Source::writer_traits() const {
  const WriterEntry* writer = registry_.writers.find(options_.writer);
  return writer != nullptr ? writer->traits : WriterTraits{};
}

const Listing& Source::listing() {
  sees_listing = true;
  return list();
}

const Listing& Source::list() {
  if (!input) {
    input = make_input_(options_, index);
    plan.listing = input->list();
  }
  return plan.listing;
}

const InputFormat& Source::read(ReadRequest request) {
  // A cache must see all that such a file brings in.
  for (const auto& [name, reader] : registry_.readers.entries()) {
    for (const Setting& setting : reader.settings) {
      if (setting.load == nullptr || options_.settings.all(setting).size() != 1) continue;
      const std::string path = options_.settings.text(setting);
      options_.settings.set_all(setting, {path, setting.load(*options_.files, path)});
    }
  }
  const std::optional<Slice> sample = find_sample(list());
  format = input->make_format(request, sample ? plan.path_of(*sample) : "",
                              sample ? &plan.file_of(*sample) : nullptr, &plan.listing);
  input->prune(plan.listing);
  has_bytes = request.wants_bytes();
  has_own_bytes = request.bytes.kind == Kind::record;
  line_printer = request.bytes.kind == Kind::text ? format->record_type().layout : nullptr;
  return *format;
}

void Source::read_nothing() {
  if (!options_.reader.empty())
    throw UsageError("--reader has no effect, because this job reads no records");
  if (registry_.reshaper.is_asked_for(options_))
    throw UsageError("this job reads no records, so it has none to filter or reshape");
  list();
  reads_records = false;
  format = std::make_unique<NoRecords>();
}

void Source::split() {
  if (job.whole_directory && may_break_directories(options_)) {
    throw UsageError("this job needs each directory whole and alone, which --split " +
                     options_.split + " does not give; use --split directory or --split pack");
  }
  const std::uint64_t size = split_size(options_, plan.listing);
  CutFinder cuts(plan.listing, size, [this](const Slice& slice) {
    return input->why_not_cut(*format, plan.path_of(slice), plan.file_of(slice));
  });
  const auto can_cut = [&](const Slice& slice) { return cuts.can_cut(slice); };
  const std::uint64_t most = Budget(options_).most_tasks();
  std::uint64_t ranges = 0;
  const auto may_cut = [&](const Slice& slice) {
    if (!can_cut(slice)) return false;
    ranges += slice.length / size;
    if (ranges <= most) return true;
    throw UsageError(
        fmt::format("a split size of {} bytes makes more than {} tasks, which --memory cannot "
                    "hold; sizes take a unit, as in --split-size 64M",
                    size, most));
  };
  plan.tasks = registry_.strategies.at(options_.split)({plan.listing, options_, size, may_cut});
  check_coverage(plan, can_cut);
  if (job.whole_directory || options_.split == "directory") check_whole_units(plan);
}

PlannedJob::PlannedJob(const Step& step, const Options& options, const Registry& registry,
                       const MakeInput& make_input) {
  // A mistyped name should not have to wait for the listing.
  registry.strategies.at(options.split);
  if (!options.reader.empty()) registry.readers.at(options.reader);

  for (std::vector<std::string>& inputs : inputs_by_mapper(step, options)) {
    Options own = options;
    own.inputs = std::move(inputs);
    take_tasks(sources_.emplace_back(*step.programs[sources_.size()], std::move(own),
                                     sources_.size(), registry, make_input));
  }
  plan_.shares_tasks = job().stateless && options.helping;

  std::vector<const InputSource*> readers;
  for (const Source& source : sources_) {
    readers.push_back(source.reads_records ? source.input.get() : nullptr);
    if (source.index > 0) share_grouping(source.job);
  }
  settle_grouping();

  Options given = options;
  given.writer = this->options().writer;
  refuse_unused_settings(given, registry, readers);
}

/// The mappers of a join have one shuffle, so what any of them says about it holds for all.
void PlannedJob::share_grouping(const PreparedJob& other) {
  PreparedJob& first = sources_.front().job;
  first.group_by = std::max(first.group_by, other.group_by);
  if (!other.partitioner) return;
  first.partitioner = [earlier = first.partitioner, &other](std::string_view key,
                                                            std::uint32_t parts) {
    const std::uint32_t part = other.partitioner(key, parts);
    if (earlier && earlier(key, parts) != part)
      throw Error("two mappers of this join choose different parts for one key");
    return part;
  };
}

void PlannedJob::settle_grouping() {
  PreparedJob& job = sources_.front().job;
  Kind hashed = job.map_key.kind;
  if (job.group_by > 0) {
    if (job.map_key.kind != Kind::tuple || job.group_by > job.map_key.parts.size())
      throw UsageError(
          fmt::format("group_by = {} needs a key with at least as many fields", job.group_by));
    job.group_size = [&job](std::string_view key) {
      return tuple_prefix_size(job.map_key, job.group_by, key);
    };
    // A group of one field goes where that field would go as a key, so a MapFile can find it.
    if (job.group_by == 1) hashed = job.map_key.parts.front().kind;
  }

  has_own_partitioner_ = bool(job.partitioner);
  if (has_own_partitioner_) {
    job.partitioner = [own = job.partitioner](std::string_view key, std::uint32_t parts) {
      const std::uint32_t part = own(key, parts);
      if (part >= parts) throw Error(fmt::format("partition() chose part {} of {}", part, parts));
      return part;
    };
  } else if (job.group_by == 1 && is_string(hashed)) {
    job.partitioner = [hashed](std::string_view key, std::uint32_t parts) {
      return hadoop_partition(hadoop_hash(hashed, Decoder(key).take_string()), parts);
    };
  } else {
    job.partitioner = [&job, hashed](std::string_view key, std::uint32_t parts) {
      return hadoop_partition(
          hadoop_hash(hashed, job.group_size ? key.substr(0, job.group_size(key)) : key), parts);
    };
  }
}

bool PlannedJob::combines() const {
  return std::ranges::any_of(sources_,
                             [](const Source& source) { return bool(source.job.combine); });
}

void PlannedJob::take_tasks(Source& source) {
  Listing& listing = plan_.listing;
  Plan own = std::move(source.plan);
  if (source.index == 0) {
    plan_ = std::move(own);
    return;
  }
  for (PlannedTask& task : own.tasks) {
    for (Slice& slice : task.slices)
      slice.directory += static_cast<std::uint32_t>(listing.directories.size());
    plan_.tasks.push_back(std::move(task));
  }
  for (ListedDirectory& directory : own.listing.directories) {
    directory.input = source.index;
    listing.directories.push_back(std::move(directory));
  }
  listing.hidden += own.listing.hidden;
  listing.filtered += own.listing.filtered;
  listing.special += own.listing.special;
  listing.pruned += own.listing.pruned;
}

CutFinder PlannedJob::cut_finder(std::uint64_t large) const {
  return {plan_.listing, large, [this](const Slice& slice) {
            const Source& source = source_of(slice);
            return source.input->why_not_cut(*source.format, plan_.path_of(slice),
                                             plan_.file_of(slice));
          }};
}

Plan PlannedJob::take_plan() && {
  const std::uint64_t size = split_size(options(), plan_.listing);
  CutFinder cuts = cut_finder(size);
  for (const PlannedTask& task : plan_.tasks) {
    for (const Slice& slice : task.slices) {
      if (slice.length <= size || slice.length < plan_.file_of(slice).size) continue;
      if (std::string reason = cuts.why_not_cut(slice); !reason.empty())
        plan_.uncut.push_back({slice, std::move(reason)});
    }
  }
  return std::move(plan_);
}

Input PlannedJob::open(const Slice& slice, const ReadObserver& observer) const {
  const ListedFile& file = plan_.file_of(slice);
  const std::uint64_t end = slice.offset + slice.length;
  return source_of(slice).input->open(
      plan_.path_of(slice), file, {slice.offset, end == file.size ? end_of_file : end}, observer);
}

}  // namespace sheaf
