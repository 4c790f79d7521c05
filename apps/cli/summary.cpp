#include "cli/summary.hpp"

#include <fmt/format.h>

#include "cli/phrases.hpp"
#include "cli/report.hpp"
#include "cli/signals.hpp"
#include "sheaf/program.hpp"

namespace sheaf::cli {
namespace {

struct Listed {
  std::uint64_t files = 0;
  std::uint64_t hidden = 0;
  std::uint64_t filtered = 0;
  std::uint64_t pruned = 0;
};

std::string describe_losses(std::uint64_t bytes, std::uint64_t ends) {
  if (ends == 0) return human_size(bytes);
  return (bytes > 0 ? human_size(bytes) + " and " : "") +
         (ends == 1 ? "the rest of the file" : "the rest of " + counted(ends, "file"));
}

void summarise(const Result& result, const Options& options, const Listed& listed,
               Console& console) {
  const auto total = [&](std::string_view name) {
    return static_cast<std::uint64_t>(result.counters[name]);
  };
  std::string read =
      fmt::format("read {} ({}) from {} in {}", counted(total(counter::map_input), "record"),
                  human_size(total(counter::bytes_read)), counted(listed.files, "file"),
                  counted(total(counter::maps), "task"));
  if (!options.cache.empty())
    read += fmt::format(", {} of them reused from the cache", total(counter::reused));
  if (listed.hidden > 0) read += fmt::format("; skipped {}", counted(listed.hidden, "hidden name"));
  if (listed.filtered > 0)
    read +=
        fmt::format("; left out {} by --include or --exclude", counted(listed.filtered, "name"));
  if (listed.pruned > 0)
    read += fmt::format("; pruned {} by --where", counted(listed.pruned, "file"));
  if (total(counter::left_out) > 0)
    read +=
        fmt::format("; left out {} by --where", counted(total(counter::left_out), "more record"));
  if (total(counter::grown_files) > 0)
    read += fmt::format("; left out what was added to {} during the run",
                        counted(total(counter::grown_files), "file"));
  if (const std::string remarks = table_remarks(result.counters); !remarks.empty())
    read += "; " + remarks;
  if (!result.losses.empty())
    read +=
        fmt::format("; skipped {}, losing {}", counted(result.losses.size(), "damaged place"),
                    describe_losses(total(counter::skipped_bytes), total(counter::skipped_ends)));
  console.note(read);
  std::string remarks;
  if (total(counter::spilled_bytes) > 0)
    remarks += ", spilling " + human_size(total(counter::spilled_bytes));
  if (total(counter::guarded_cells) > 0)
    remarks += fmt::format("; guarded {} against spreadsheets with a ' (see --keep-formulas)",
                           counted(total(counter::guarded_cells), "cell"));
  console.note(fmt::format("wrote {} ({}) to {} in {:.2f} s{}",
                           counted(total(counter::written), "record"),
                           human_size(total(counter::bytes_written)),
                           options.writes_directory() ? options.output : "standard output",
                           result.seconds.total(), remarks));
}

}  // namespace

void log_plan(const Plan& plan, Console& console) {
  const Listing& listing = plan.listing;
  console.detail(fmt::format("{} in {}, {}", counted(listing.file_count(), "file"),
                             counted(listing.directories.size(), "directory"),
                             counted(listing.bytes(), "byte")));
  for (std::size_t i = 0; i < plan.tasks.size(); ++i) {
    const PlannedTask& task = plan.tasks[i];
    console.detail(
        fmt::format("task {}: {}, {}, {}", i,
                    task.directory.empty() ? plan.path_of(task.slices.front()) : task.directory,
                    counted(task.slices.size(), "file"), counted(task.bytes(), "byte")));
  }
}

void log_result(const Result& result, Console& console) {
  for (const std::string& loss : result.losses) console.warn("skipped " + loss);
  log_counters(result.counters, console);
  const Phases& seconds = result.seconds;
  console.detail(
      fmt::format("seconds: plan {:.3f}, map {:.3f}, cut {:.3f}, reduce {:.3f}, commit {:.3f}",
                  seconds.plan, seconds.map, seconds.cut, seconds.reduce, seconds.commit));
}

std::string table_remarks(const Counters& counters) {
  std::vector<std::string> phrases;
  for (const auto& [name, what] : {std::pair(counter::titles, "title line"),
                                   std::pair(counter::repeated_headers, "repeated header")}) {
    if (counters[name] > 0)
      phrases.push_back("passed over " + counted(static_cast<std::uint64_t>(counters[name]), what));
  }
  if (const std::int64_t rows = counters[counter::short_rows]; rows > 0)
    phrases.push_back("filled " + counted(static_cast<std::uint64_t>(rows), "short row") +
                      " with nulls");
  return fmt::to_string(fmt::join(phrases, "; "));
}

void log_counters(const Counters& counters, Console& console) {
  for (const auto& [name, total] : counters) {
    const std::string line = fmt::format("{} = {}", name, total);
    if (counter::is_standard(name)) {
      console.detail(line);
    } else {
      console.note(line);
    }
  }
}

void run_and_tell(const Job& job, Options options, const Registry& registry, Console& console,
                  const std::string& report) {
  if (options.output.empty()) options.output = "-";
  if (options.writes_directory() || !options.cache.empty()) options.cancel = &defer_interrupts();
  Profile profile;
  Listed listed;
  options.on_plan = [&](const Plan& plan) {
    listed = {plan.listing.file_count(), plan.listing.hidden, plan.listing.filtered,
              plan.listing.pruned};
    if (console.is_verbose()) log_plan(plan, console);
    if (!report.empty()) profile.note_plan(plan);
  };
  const Result result = run(job, options, registry);
  log_result(result, console);
  summarise(result, options, listed, console);
  if (report.empty()) return;
  profile.note_result(result);
  write_report(report, report_json(job.name, options.split, profile, nullptr), *options.files);
}

}  // namespace sheaf::cli
