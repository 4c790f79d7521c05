#include "java/java_program.hpp"

#include <ctime>
#include <fstream>
#include <map>

#include "java/channel.hpp"

namespace sheaf::jvm {
namespace {

/// A Java partitioner sees the value too, so Java puts its choice in so many bytes before the key.
std::size_t part_size_for(std::uint32_t parts) {
  return parts > 1 ? (static_cast<std::size_t>(std::bit_width(parts - 1)) + 7) / 8 : 0;
}

std::uint32_t part_before(std::string_view key, std::uint32_t parts) {
  std::uint32_t part = 0;
  for (const char byte : key.substr(0, part_size_for(parts)))
    part = part << 8U | static_cast<std::uint8_t>(byte);
  return part;
}

class JavaOrder final : public KeyOrder {
 public:
  explicit JavaOrder(Object run)
      : run_(std::move(run)),
        rank_(Frame().static_method(Class::key_sorter, "rank", "(Lsheaf/hadoop/Run;[B[I)[I")) {}

  int compare(std::string_view left, std::string_view right) const override {
    std::array<std::uint32_t, 2> ranks{};
    rank(std::array{left, right}, ranks);
    return static_cast<int>(ranks[0]) - static_cast<int>(ranks[1]);
  }

  void rank(std::span<const std::string_view> keys, std::span<std::uint32_t> ranks) const override {
    std::string bytes;
    std::vector<jint> ends;
    ends.reserve(keys.size());
    for (const std::string_view key : keys) ends.push_back(array_size(bytes.append(key).size()));
    Frame java;
    auto* result = java.call<jintArray>(Class::key_sorter, rank_, run_.get(), java.array_of(bytes),
                                        java.array_of(ends));
    environment()->GetIntArrayRegion(result, 0, array_size(ranks.size()),
                                     reinterpret_cast<jint*>(ranks.data()));
  }

 private:
  Object run_;
  jmethodID rank_;
};

/// What the map workers of one run share.
struct MapSide {
  Object run;
  const JavaInput& input;
  bool chooses_records;
  /// Under --split pack, each unit of a task has a mapper, and so needs a task number of its own.
  std::map<std::string, jint> unit_numbers{};
  jint units = 1;  // For the progress that the driver sees.
};

class JavaMapWorker final : public MapWorker {
 public:
  explicit JavaMapWorker(const MapSide& side) : side_(side) {}

  void map(TaskState& task, BatchSource& batches, Collector& output) override {
    const std::vector<jlong> slices = slices_of(batches);
    const jint number = side_.unit_numbers.empty() ? static_cast<jint>(task.index)
                                                   : side_.unit_numbers.at(task.directory);
    Channel(task, nullptr, output).lend([&](jlong channel) {
      Frame java;
      java.call(side_.run.get(), "map", "(JII[J)V", channel, number, side_.units,
                java.array_of(slices));
    });
  }

 private:
  std::vector<jlong> slices_of(BatchSource& batches) const {
    std::vector<jlong> slices;
    while (const Batch* batch = batches.next()) {
      const jlong index = side_.input.index_of(batch->starts_file);
      if (batch->records.empty()) slices.insert(slices.end(), {index, 0, 0});
      for (const Batch::Item& item : batch->records) {
        const auto start = static_cast<jlong>(item.offset);
        slices.insert(
            slices.end(),
            {index, start, side_.chooses_records ? start + 1 : load<jlong>(item.bytes.data())});
      }
    }
    return slices;
  }

  const MapSide& side_;
};

void combine_in_java(TaskState& task, Groups& groups, Collector& output) {
  Channel(task, &groups, output).lend([](jlong channel) {
    Frame java;
    java.call(Class::combiner,
              java.static_method(Class::combiner, "combine", "(Lsheaf/hadoop/Task;J)V"),
              Channel::emitting_task(), channel);
  });
}

double cpu_seconds_so_far() {
  return static_cast<double>(std::clock()) / static_cast<double>(CLOCKS_PER_SEC);
}

/// Since the last reset_peak().
std::uint64_t peak_bytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  std::uint64_t size = 0;
  status >> size;
  return size * kib;
}

void reset_peak() { std::ofstream("/proc/self/clear_refs") << 5; }

}  // namespace

Object JavaProgram::begin(const Options& options, Purpose purpose) const {
  Frame java;
  return keep(java.call<jobject>(job_.get(), "begin", "(IIIZ)Lsheaf/hadoop/Run;",
                                 static_cast<jint>(purpose), static_cast<jint>(options.reducers),
                                 static_cast<jint>(part_size_for(options.reducers)),
                                 input_.uses_own_splits(options) ? JNI_TRUE : JNI_FALSE));
}

PreparedJob JavaProgram::prepare(Setup& setup) const {
  const Options& options = setup.options();
  const Object run =
      begin(options, setup.writer_traits().only_compares ? Purpose::compare : purpose_);
  const auto side = std::make_shared<MapSide>(MapSide{run, input_, purpose_ == Purpose::check});
  const Listing& listing = setup.listing();
  for (const ListedDirectory& directory : listing.directories)
    side->unit_numbers.try_emplace(directory.unit, side->unit_numbers.size());
  side->units = std::max(static_cast<jint>(side->unit_numbers.size()), 1);
  if (options.split != "pack") side->unit_numbers.clear();

  PreparedJob job;
  job.whole_directory = whole_directory_;
  job.map_worker = [side](FoldLimits /*limits*/) { return std::make_unique<JavaMapWorker>(*side); };
  // Only a trial gives the engine its result, which is text.
  job.output_key = job.output_value = {Kind::text};
  job.map_key = job.map_value = {options.reducers > 0 ? Kind::bytes : Kind::text};
  if (options.reducers == 0) return job;

  Frame java;
  job.partitioner = part_before;
  if (!java.call<bool>(job_.get(), "sortsAsBytes", "()Z"))
    job.key_order = std::make_shared<JavaOrder>(run);
  if (java.call<bool>(job_.get(), "combines", "()Z")) job.combine = combine_in_java;
  job.combines_in_task = true;
  job.reduce = [run](TaskState& task, Groups& groups, Collector& output) {
    Channel(task, &groups, output).lend([&](jlong channel) {
      Frame().call(run.get(), "reduce", "(JI)V", channel, static_cast<jint>(task.index));
    });
  };
  return job;
}

TrialResult JavaProgram::run_trial(const std::function<std::string()>& trial,
                                   const Options& /*options*/) const {
  TrialResult result;
  reset_peak();
  const double cpu_before = cpu_seconds_so_far();
  try {
    result.output = trial();
  } catch (const Error& error) {
    result.failure = error.what();
    result.is_usage_error = dynamic_cast<const UsageError*>(&error) != nullptr;
  }
  result.cpu_seconds = cpu_seconds_so_far() - cpu_before;
  result.peak_bytes = peak_bytes();
  Frame java;
  java.call(job_.get(), "removeTrialOutput", "()V");
  if (java.call<bool>(job_.get(), "isKilled", "()Z")) throw Cancelled();
  return result;
}

}  // namespace sheaf::jvm
