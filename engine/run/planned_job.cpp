#include "run/planned_job.hpp"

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

}  // namespace

PlannedJob::PlannedJob(const detail::Program& program, const Options& options,
                       const Registry& registry, const Budget& budget)
    : options_(options), opener_(options, registry, budget.read_bytes) {
  // A mistyped name should not have to wait for the listing.
  registry.strategies.at(options.split);
  if (!options.reader.empty()) registry.readers.at(options.reader);
  if (options.depth && options.split != "directory") {
    throw UsageError("--depth goes with --split directory");
  }

  plan_.listing = opener_.list();
  job_ = program.prepare(*this);
  if (!format_) read(job_.request);
  if (key_type) job_.output_key = *key_type;
  if (value_type) job_.output_value = *value_type;
  if (job_.has_reducer && options.reducers == 0) {  // As in Hadoop, the reducer is left out.
    job_.has_reducer = false;
    job_.reduces_in_pieces = true;
    job_.reduce = job_.write_totals;
    job_.output_key = job_.map_key;
    job_.output_value = job_.map_value;
  }
  if (!job_.has_reducer) {
    job_.map_key = job_.output_key;
    job_.map_value = job_.output_value;
  }
  split(registry);
}

const InputFormat& PlannedJob::read(ReadRequest request) {
  request_ = std::move(request);
  const std::optional<Slice> sample = find_sample(plan_.listing);
  format_ = opener_.make_format(request_, sample ? plan_.path_of(*sample) : "",
                                sample ? &plan_.file_of(*sample) : nullptr);
  if (request_.wants_lines()) line_printer_ = format_->record_type().layout;
  return *format_;
}

void PlannedJob::split(const Registry& registry) {
  if (job_.whole_directory && may_break_directories(options_)) {
    throw UsageError("this job needs each directory whole and alone, which " +
                     (options_.depth ? "--depth" : "--split " + options_.split) +
                     " does not give; use --split directory or --split pack");
  }
  const SplitRequest request{plan_.listing, options_, split_size(),
                             [this](const Slice& slice) { return can_cut(slice); }};
  plan_.tasks = registry.strategies.at(options_.split)(request);
  check_coverage(plan_, request.can_cut);
  if (job_.whole_directory || (options_.split == "directory" && !options_.depth)) {
    check_whole_directories(plan_);
  }
}

std::uint64_t PlannedJob::split_size() const {
  return options_.split_size > 0 ? options_.split_size : default_split_size(plan_.listing.bytes());
}

std::string PlannedJob::why_not_cut(const Slice& slice) {
  return opener_.why_not_cut(*format_, plan_.path_of(slice), plan_.file_of(slice));
}

Plan PlannedJob::take_plan() && {
  const std::uint64_t size = split_size();
  for (const PlannedTask& task : plan_.tasks) {
    for (const Slice& slice : task.slices) {
      if (slice.length <= size || slice.length < plan_.file_of(slice).size) continue;
      if (std::string reason = why_not_cut(slice); !reason.empty())
        plan_.uncut.push_back({slice, std::move(reason)});
    }
  }
  return std::move(plan_);
}

Input PlannedJob::open(const Slice& slice, std::function<void(std::size_t)> on_read) {
  const ListedFile& file = plan_.file_of(slice);
  const std::uint64_t end = slice.offset + slice.length;
  return opener_.open(plan_.path_of(slice), file,
                      {slice.offset, end == file.size ? end_of_file : end}, std::move(on_read));
}

}  // namespace sheaf
