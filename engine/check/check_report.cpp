#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ostream>

#include "sheaf/check.hpp"

namespace sheaf {
namespace {

struct Explanation {
  std::string_view cause;
  std::string_view advice;
};

constexpr std::array explanations{
    Explanation{"a clock or randomness",
                "Take the time or the seed as a setting, or from the data."},
    Explanation{"state that outlives a task",
                "Keep state in the mapper or reducer, not in a static, a global or a file."},
    Explanation{"state in code that is declared stateless",
                "Remove the state, or the declaration."},
    Explanation{"how the input is split",
                "Work that spans directories belongs in the reducer. If the mapper needs just all "
                "of one directory, declare whole_directory (for a stream job, --whole-directory)."},
    Explanation{"the order of a key's values",
                "Put what must be in order into the key, for a secondary sort: see group_by or, "
                "for a stream job, --key-fields, --partition-by and --sort-by."},
    Explanation{"how often values are combined",
                "A fold or combiner must be associative and commutative: for a mean, carry a sum "
                "and a count."},
    Explanation{"the number of threads", "Tasks share something that one of them changes."},
    Explanation{"spilling", "A view may be kept after the call that it was given to."},
    Explanation{"the number of reducers",
                "Keys that belong together must reach one part (group_by, or --partition-by), and "
                "a reducer must start afresh at each group. If each part is meant to have a "
                "summary of its own, check with one reducer."},
};

void add_lines(std::string& text, std::string_view heading, const std::vector<std::string>& lines) {
  // The last line of an error is often the one that matters.
  const bool is_error = !lines.empty() && lines.front().starts_with("error: ");
  const std::size_t most = is_error ? lines.size() : 20;
  text += fmt::format("  {}:{}\n", heading, lines.empty() ? " nothing" : "");
  for (std::size_t i = 0; i < std::min(lines.size(), most); ++i)
    text += fmt::format("    {:.{}}\n", lines[i], is_error ? lines[i].size() : 300);
  if (lines.size() > most) text += fmt::format("    and {} more\n", lines.size() - most);
}

}  // namespace

bool CheckReport::depends_on(Dependence cause) const {
  return std::ranges::count(findings, cause, &Finding::cause) > 0;
}

std::string CheckReport::text() const {
  std::string all;
  for (const Finding& finding : findings) {
    const Explanation& explanation = explanations.at(static_cast<std::size_t>(finding.cause));
    all += fmt::format("The result depends on {}.\n", explanation.cause);
    add_lines(all, "with this input", finding.input);
    add_lines(all, "the result is", finding.usual);
    add_lines(all, "but when " + finding.change + " it is", finding.varied);
    all += fmt::format("  {}\n\n", finding.advice.empty() ? explanation.advice : finding.advice);
  }
  if (wrote_nothing) all += "The job wrote nothing for this sample, so the check shows little.\n";
  const std::string verdict =
      findings.empty() ? "passed:" : fmt::format("FAILED: {} of", findings.size());
  return all + fmt::format("{} {} changes on {} record{} from {} file{}, seed {}\n", verdict,
                           changes, records, records == 1 ? "" : "s", files, files == 1 ? "" : "s",
                           seed);
}

std::ostream& operator<<(std::ostream& out, const CheckReport& report) {
  return out << '\n' << report.text();
}

}  // namespace sheaf
