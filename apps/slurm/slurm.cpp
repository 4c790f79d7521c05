#include "slurm/slurm.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <sys/wait.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <numeric>
#include <random>
#include <thread>

#include "process/spawn.hpp"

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
  scontrol requeue "${SLURM_ARRAY_JOB_ID}_$element" && exit "$status"
fi
{ echo "$stage $range failed with status $status:"; tail -n 30 "$log"; } >"$log.last"
mv "$log.last" "$work/failed"
exit "$status"
)script";

/// What a Slurm command prints, or nothing if it fails. Its errors go to our standard error.
std::optional<std::string> output_of(std::vector<std::string> command) {
  process::Pipe pipe;
  // In a group of its own, so that Ctrl-C cannot stop sbatch between submitting and saying so.
  const pid_t child = process::spawn(
      {.arguments = std::move(command), .streams = {0, pipe.writing.get(), 2}, .group = 0});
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

std::vector<Share> share_out(const std::vector<std::uint64_t>& weights, std::size_t count) {
  std::vector<Share> shares;
  std::uint64_t left = std::reduce(weights.begin(), weights.end()) + weights.size();
  for (std::uint32_t next = 0; next < weights.size();) {
    const std::size_t open = count - shares.size();
    const std::uint64_t fair = left / open;
    Share& share = shares.emplace_back(Share{next, next});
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

std::size_t max_array_size() {
  std::size_t size = 1001;
  try {
    const std::string config = output_of({"scontrol", "show", "config"}).value_or("");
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
    output_of({"scancel", "--quiet", "--name=" + name_});
    for (int tries = 0; tries < 100 && unfinished().value_or(0) > 0; ++tries)
      std::this_thread::sleep_for(300ms);
  } catch (const Error& error) {
    fmt::print(stderr, "{}; cancel the Slurm jobs named {}\n", error.what(), name_);
  }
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
  files.remove_all(join_path(work, "failed"));
  write_whole_file(files, join_path(work, "element.sh"), element_script);
  for (const Step& step : steps()) {
    std::string ranges;
    for (const Share share : step.shares)
      ranges += share.end > share.first ? fmt::format("{} {}\n", share.first, share.end) : "\n";
    write_whole_file(files, join_path(work, step.stage + "-ranges"), ranges);
    const std::optional<std::string> answer =
        output_of(command(step, ids_.empty() ? "" : ids_.back()));
    if (!answer) throw Error("sbatch refused the " + step.stage + " stage");
    ids_.push_back(answer->substr(0, answer->find_first_of(";\n")));
  }
}

std::optional<std::size_t> Submission::unfinished() const {
  const std::optional<std::string> lines =
      output_of({"squeue", "--noheader", "--array", "--all", "--format=%i", "--name=" + name_});
  return lines ? std::optional(static_cast<std::size_t>(std::ranges::count(*lines, '\n')))
               : std::nullopt;
}

std::optional<std::string> Submission::failure(FileSystem& files) const {
  const std::string path = join_path(request_.work, "failed");
  if (files.status(path).kind == FileStatus::Kind::missing) return std::nullopt;
  const std::string text = read_whole_file(files, path);
  return text.substr(0, text.find_last_not_of('\n') + 1);
}

}  // namespace sheaf::slurm
