#include "slurm/slurm.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <sys/wait.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <numeric>
#include <random>
#include <thread>

#include "process/descriptor.hpp"
#include "process/spawn.hpp"
#include "sheaf/record.hpp"

namespace sheaf::slurm {
namespace {

// Slurm runs a job again after a node fails, but not after a bad exit, so the script asks for that.
constexpr std::string_view element_script = R"script(#!/bin/sh
program=$1 work=$2 stage=$3 element=$SLURM_ARRAY_TASK_ID
log=$work/logs/$stage-$element
range=$(sed -n "$((element + 1))p" "$work/$stage-ranges")
"$program" stage "$work" "$stage" $range 2>"$log" && exit 0
status=$?
# Slurm itself is ending this attempt, and knows what to do next.
[ "$status" -eq 130 ] && exit "$status"
if [ "${SLURM_RESTART_COUNT:-0}" -lt 2 ]; then
  env -u SLURM_CLUSTERS scontrol requeue "${SLURM_ARRAY_JOB_ID}_$element" && exit "$status"
fi
{ echo "$stage $range failed with status $status:"; tail -n 30 "$log"; } >"$log.last"
mv "$log.last" "$work/failed"
exit "$status"
)script";

/// Inside an allocation, Slurm's variables describe that, and a new job would inherit them beside
/// its own. Those of squeue and scancel would filter the jobs.
std::vector<std::string> environment() {
  static const RE2 left_out("^(SLURM_|SLURMD_|SRUN_|SQUEUE_|SCANCEL_)");
  static const RE2 kept("^SLURM_(CONF|CONF_SERVER|JWT|CLUSTERS|SACK_SOCKET)=");
  std::vector<std::string> entries = process::current_environment();
  std::erase_if(entries, [](const std::string& entry) {
    return RE2::PartialMatch(entry, left_out) && !RE2::PartialMatch(entry, kept);
  });
  return entries;
}

/// What a Slurm command prints, or nothing if it fails. Its errors go to our standard error.
std::optional<std::string> output_of(std::vector<std::string> command) {
  process::Pipe pipe;
  // In a group of its own, so that Ctrl-C cannot stop sbatch between submitting and saying so.
  const pid_t child = process::spawn({std::move(command), environment()},
                                     {0, pipe.writing.get(), 2}, process::Group::own);
  pipe.writing.close();
  std::string text;
  std::array<char, 4096> block{};
  for (ssize_t count = 0;
       (count = TEMP_FAILURE_RETRY(::read(pipe.reading.get(), block.data(), block.size()))) > 0;) {
    text.append(block.data(), static_cast<std::size_t>(count));
  }
  int status = 0;
  TEMP_FAILURE_RETRY(::waitpid(child, &status, 0));
  return status == 0 ? std::optional(text) : std::nullopt;
}

std::string shell_quoted(const std::string& word) {
  static const RE2 plain(R"([\w@%+=:,./-]+)");
  return RE2::FullMatch(word, plain) ? word
                                     : "'" + boost::replace_all_copy(word, "'", R"('\'')") + "'";
}

}  // namespace

std::vector<IndexRange> share_out(const std::vector<std::uint64_t>& weights, std::size_t count) {
  std::vector<IndexRange> shares;
  std::uint64_t left = std::reduce(weights.begin(), weights.end()) + weights.size();
  for (std::uint32_t next = 0; next < weights.size();) {
    const std::size_t open = count - shares.size();
    const std::uint64_t fair = left / open;
    IndexRange& share = shares.emplace_back(IndexRange{next, next});
    // An item goes here if most of it falls within a fair share, and enough are left for the rest.
    for (std::uint64_t taken = 0; next < weights.size(); share.end = ++next) {
      const std::uint64_t weight = weights[next] + 1;
      if (open > 1 && taken > 0 && (taken + weight / 2 >= fair || weights.size() - next < open))
        break;
      taken += weight;
      left -= weight;
    }
  }
  return shares;
}

std::size_t max_array_size(const std::vector<std::string>& sbatch_options) {
  std::vector<std::string> command{"scontrol", "show", "config"};
  if (std::string cluster; RE2::PartialMatch(fmt::format(" {}", fmt::join(sbatch_options, " ")),
                                             R"( (?:-M ?|--clusters?[= ])([^ ,]+))", &cluster) &&
                           cluster != "all") {
    command.insert(command.begin() + 1, "--clusters=" + cluster);
  }
  std::size_t size = 1001;
  try {
    const std::string config = output_of(command).value_or("");
    RE2::PartialMatch(config, R"(MaxArraySize\s*=\s*(\d+))", &size);
    if (std::size_t tasks = 0; RE2::PartialMatch(config, R"(max_array_tasks=(\d+))", &tasks))
      size = std::min(size, tasks);
  } catch (const SystemError&) {
    return size;  // sbatch will say the same, where it matters.
  }
  if (size == 0) throw Error("this Slurm allows no job arrays (MaxArraySize is 0)");
  return size;
}

Submission::Submission(Request request)
    : request_(std::move(request)), name_(fmt::format("sheaf-{:08x}", std::random_device()())) {}

Submission::~Submission() {
  using namespace std::chrono_literals;
  try {
    if (ids_.empty() || unfinished() == 0) return;
    output_of(on_cluster({"scancel", "--quiet", "--name=" + name_}));
    for (int tries = 0; tries < 100 && unfinished().value_or(0) > 0; ++tries)
      std::this_thread::sleep_for(300ms);
  } catch (const Error& error) {
    fmt::print(stderr, "{}; cancel the Slurm jobs named {}\n", error.what(), name_);
  }
}

std::vector<std::string> Submission::on_cluster(std::vector<std::string> command) const {
  if (!cluster_.empty()) command.push_back("--clusters=" + cluster_);
  return command;
}

std::vector<Submission::Step> Submission::steps() const {
  std::vector<Step> all{{"map", request_.maps}, {"reduce", request_.reduces}, {"commit", {{}}}};
  std::erase_if(all, [](const Step& step) { return step.shares.empty(); });
  return all;
}

std::vector<std::string> Submission::command(const Step& step, const std::string& after) const {
  // The user's options come first, so that those which the stages rely on win.
  std::vector<std::string> words{"sbatch"};
  words.insert(words.end(), request_.sbatch_options.begin(), request_.sbatch_options.end());
  words.insert(words.end(),
               {"--parsable", "--requeue", "--kill-on-invalid-dep=yes", "--nodes=1", "--ntasks=1",
                "--job-name=" + name_, "--chdir=" + request_.work, "--output=logs/slurm-%A_%a",
                fmt::format("--array=0-{}", step.shares.size() - 1)});
  words = on_cluster(std::move(words));
  if (!after.empty()) words.push_back("--dependency=afterok:" + after);
  words.insert(words.end(), {join_path(request_.work, "element.sh"), request_.program,
                             request_.work, step.stage});
  return words;
}

std::vector<std::string> Submission::describe() const {
  std::vector<std::string> lines;
  std::string after;
  for (const Step& step : steps()) {
    std::vector<std::string> words = command(step, after);
    std::ranges::transform(words, words.begin(), shell_quoted);
    lines.push_back(fmt::to_string(fmt::join(words, " ")));
    after = step.stage + "-job-id";
  }
  return lines;
}

void Submission::submit(FileSystem& files) {
  const std::string& work = request_.work;
  files.create_directory(join_path(work, "logs"));
  if (has_entry(files, work, "failed")) files.remove_all(join_path(work, "failed"));
  write_whole_file(files, join_path(work, "element.sh"), element_script);
  for (const Step& step : steps()) {
    std::string ranges;
    for (const IndexRange share : step.shares)
      ranges += share.end > share.first ? fmt::format("{} {}\n", share.first, share.end) : "\n";
    write_whole_file(files, join_path(work, step.stage + "-ranges"), ranges);
    const std::optional<std::string> answer =
        output_of(command(step, ids_.empty() ? "" : ids_.back()));
    if (!answer) throw Error("sbatch refused the " + step.stage + " stage");
    // The answer is ID, or ID;CLUSTER. A site's plugin may print lines of its own.
    if (!RE2::PartialMatch(*answer, R"((?m)^(\d+);?(\S*)$)", &ids_.emplace_back(), &cluster_))
      throw Error("sbatch gave no job id, but " + excerpt(*answer));
  }
}

std::optional<std::size_t> Submission::unfinished() const {
  const std::optional<std::string> lines = output_of(
      on_cluster({"squeue", "--noheader", "--array", "--all", "--format=%i", "--name=" + name_}));
  if (!lines) return std::nullopt;
  // With --clusters, some versions print the cluster's name even under --noheader.
  return std::ranges::count_if(lines_of(*lines), [](std::string_view line) {
    return !line.empty() && line.front() >= '0' && line.front() <= '9';
  });
}

std::optional<std::string> Submission::failure(FileSystem& files) const {
  if (!has_entry(files, request_.work, "failed")) return std::nullopt;
  const std::string text = read_whole_file(files, join_path(request_.work, "failed"));
  return text.substr(0, text.find_last_not_of('\n') + 1);
}

}  // namespace sheaf::slurm
