#include "cli/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>

#include "cli/console.hpp"
#include "sheaf/formats.hpp"

namespace sheaf::cli {
namespace {

constexpr std::string_view page =
#include "report_page.inc"
    ;

/// A name that is not UTF-8 is shown with escapes, so that every name is a string.
std::string quoted(const std::string& text) {
  Buffer json;
  append_json({Kind::text}, text, json);
  if (json.view().starts_with('"')) return std::string(json.view());
  return quoted(fmt::format("{:?}", text));
}

template <class Items, class Write>
std::string joined(const Items& items, Write write) {
  std::string text;
  for (const auto& item : items) text.append(text.empty() ? "" : ",").append(write(item));
  return text;
}

std::string phases_json(const Phases& seconds) {
  return fmt::format(
      R"({{"plan":{:.6f},"map":{:.6f},"cut":{:.6f},"reduce":{:.6f},"commit":{:.6f}}})",
      seconds.plan, seconds.map, seconds.cut, seconds.reduce, seconds.commit);
}

std::string trial_json(const Trial& trial) {
  const std::string head =
      fmt::format(R"("name":{},"strategy":{},"split_size":{})", quoted(trial.name()),
                  quoted(trial.strategy), trial.split_size);
  if (!trial.failure.empty())
    return fmt::format("\n{{{},\"failure\":{}}}", head, quoted(trial.failure));
  const Profile& profile = trial.profile;
  return fmt::format(
      "\n{{{}"
      R"(,"equal":{},"tasks":{},"seconds":{:.6f},"repeats":[{:.6f}],"phases":{},"slowest_task":{:.6f},"cores_used":{:.2f},)"
      R"("spilled_bytes":{},"peak_bytes":{},"helped":{},"estimates":{{{}}}}})",
      head, std::array{"true", "false", "null"}.at(static_cast<std::size_t>(trial.verdict)),
      profile.tasks.size(), trial.median(), fmt::join(trial.seconds, ","),
      phases_json(profile.seconds), profile.slowest_task(), trial.cpu_seconds / trial.median(),
      profile.counter(counter::spilled_bytes), trial.peak_bytes, profile.was_helped(),
      joined(estimated_cores, [&](std::size_t cores) {
        return fmt::format("\"{}\":{:.6f}", cores, profile.estimate(cores));
      }));
}

}  // namespace

std::string report_json(const std::string& job, const std::string& strategy, const Profile& profile,
                        const Comparison* comparison) {
  constexpr std::array works{"map", "reuse", "flush", "reduce"};
  std::string json = fmt::format(
      R"({{"job":{},"strategy":{},"threads":{},"seconds":{:.6f},"phases":{},)", quoted(job),
      quoted(strategy), profile.threads, profile.seconds.total(), phases_json(profile.seconds));
  if (comparison != nullptr) {
    json += fmt::format("\n\"recommended\":{},\"reason\":{},\"strategies\":[{}],",
                        quoted(comparison->trials[comparison->recommended].name()),
                        quoted(comparison->reason), joined(comparison->trials, trial_json));
  }
  json += fmt::format("\n\"counters\":{{{}}},", joined(profile.counters, [](const auto& counter) {
                        return fmt::format("{}:{}", quoted(counter.first), counter.second);
                      }));
  json += fmt::format("\n\"tasks\":[{}],", joined(profile.tasks, [](const Profile::Task& task) {
                        return fmt::format(
                            "\n{{\"input\":{},\"files\":{},\"bytes\":{},\"seconds\":{:.6f},"
                            "\"workers\":{},\"cached\":{}}}",
                            quoted(task.input), task.files, task.bytes, task.seconds, task.workers,
                            task.cached);
                      }));
  return json + fmt::format("\n\"spans\":[{}]}}\n", joined(profile.spans, [&](const Span& span) {
                              return fmt::format(
                                  "\n{{\"work\":\"{}\",\"worker\":{},\"item\":{},\"start\":{:.6f},"
                                  "\"end\":{:.6f}}}",
                                  works.at(static_cast<std::size_t>(span.work)), span.worker,
                                  span.item, span.start, span.end);
                            }));
}

void write_report(const std::string& path, const std::string& json, FileSystem& files) {
  if (path.ends_with(".json")) {
    write_whole_file(files, path, json);
    return;
  }
  // With no '<' in the data, no name can end the element that holds it.
  write_whole_file(files, path,
                   boost::replace_first_copy(std::string(page), "REPORT_DATA",
                                             boost::replace_all_copy(json, "<", "\\u003c")));
}

}  // namespace sheaf::cli
