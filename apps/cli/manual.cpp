#include "cli/manual.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "cli/arguments.hpp"
#include "sheaf/program.hpp"

namespace sheaf::cli {
namespace {

struct Row {
  std::string term;
  std::string text;
  bool operator==(const Row&) const = default;
};

struct Section {
  std::string title;
  std::vector<Row> rows{};
  std::vector<std::string> users{};  // The commands that take these flags.
};

/// Only their names and texts may be used: the command that they would set is gone.
std::deque<Flag> flags_of(const CommandEntry& entry, Job* job, Context& context) {
  context.job = job;
  return entry.make(context)->flags().all();
}

std::vector<Section> by_heading(const std::deque<Flag>& flags) {
  std::vector<Section> sections;
  for (const Flag& flag : flags) {
    if (sections.empty() || sections.back().title != flag.heading)
      sections.push_back({flag.heading});
    sections.back().rows.push_back({usage_of(flag), flag.help});
  }
  return sections;
}

/// Flags that several commands share stand once.
std::vector<Section> sections_of(const std::string& program, Context& context) {
  const std::vector<CommandEntry> entries = commands();
  std::vector<Section> all{{"Commands"}, {"Jobs"}};
  for (Job& job : context.jobs) {
    all[1].rows.push_back({job.name, job.summary});
    const Section own = by_heading(flags_of(entries.front(), &job, context)).front();
    if (own.title == "Job") all.push_back({"The job " + job.name, own.rows});
  }
  for (const CommandEntry& entry : entries) {
    all[0].rows.push_back(
        {fmt::format("{} {} {}", program, entry.name, entry.operands), entry.summary});
    if (entry.takes_job() && context.jobs.empty()) continue;
    Job* job = entry.takes_job() ? &context.jobs.front() : nullptr;
    for (const Section& section : by_heading(flags_of(entry, job, context))) {
      if (section.title == "Job") continue;
      const auto same = std::ranges::find(all, section.rows, &Section::rows);
      (same == all.end() ? all.emplace_back(section) : *same).users.push_back(entry.name);
    }
  }
  all.push_back({"Exit status",
                 {{"0", "Done"}, {"1", "Failed"}, {"2", "Wrong usage"}, {"130", "Interrupted"}}});
  return all;
}

std::string users_of(const Section& section) {
  return section.users.empty() ? "" : fmt::format("For {}.\n\n", fmt::join(section.users, ", "));
}

std::string roff(std::string text) {
  boost::replace_all(text, "\\", "\\e");
  boost::replace_all(text, "-", "\\-");
  return "\\&" + text;
}

std::string cell(const std::string& text) { return boost::replace_all_copy(text, "|", "\\|"); }

}  // namespace

std::string man_page(const std::string& program, Context& context) {
  std::string page = fmt::format(".TH {0} 1 \"\" \"sheaf " SHEAF_VERSION
                                 "\"\n.SH NAME\n{0} \\- MapReduce on one workstation\n",
                                 program);
  for (const Section& section : sections_of(program, context)) {
    page += fmt::format(".SH {}\n{}", section.title, users_of(section));
    for (const Row& row : section.rows)
      page += fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(row.term), roff(row.text));
  }
  return page;
}

std::string markdown_page(const std::string& program, Context& context) {
  std::string page = fmt::format(
      "# Commands and options\n\n`{} --manual=markdown` writes this page. Results go to standard "
      "output, and all else to standard\nerror. Sizes take K, M and G, in powers of 1024. There is "
      "colour and a progress bar only on a\nterminal, and `NO_COLOR` turns the colour off.\n",
      program);
  for (const Section& section : sections_of(program, context)) {
    page += fmt::format("\n## {}\n\n{}| | |\n|---|---|\n", section.title, users_of(section));
    for (const Row& row : section.rows)
      page += fmt::format("| `{}` | {} |\n", cell(row.term), cell(row.text));
  }
  return page;
}

std::string completions(std::span<const std::string> words, Context& context) {
  std::string lines;
  const auto offer = [&](const std::string& name) {
    if (words.empty() || name.starts_with(words.back())) lines += name + "\n";
  };
  const std::vector<CommandEntry> entries = commands();
  if (words.size() <= 1) {
    for (const CommandEntry& entry : entries) offer(entry.name);
    return lines;
  }
  const auto entry = std::ranges::find(entries, words[0], &CommandEntry::name);
  if (entry == entries.end()) return "";
  if (entry->takes_job() && words.size() == 2) {
    for (const Job& job : context.jobs) offer(job.name);
    return lines;
  }
  const auto job = std::ranges::find(context.jobs, words[1], &Job::name);
  if (!words.back().starts_with('-') || (entry->takes_job() && job == context.jobs.end()))
    return "";
  for (const Flag& flag : flags_of(*entry, entry->takes_job() ? &*job : nullptr, context))
    offer(long_name(flag));
  return lines;
}

}  // namespace sheaf::cli
