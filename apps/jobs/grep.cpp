#include <re2/re2.h>

#include <algorithm>
#include <memory>

#include "jobs/jobs.hpp"

namespace sheaf::jobs {
namespace {

constexpr std::size_t none = std::string_view::npos;

struct GrepSettings {
  std::vector<std::string> patterns;
  bool fixed = false;
  bool ignore_case = false;
  bool invert = false;

  std::optional<std::string> literal;  // Set where a plain search will do.
  std::string expression;
  bool needs_own_line = false;  // The expression would match differently among other lines.

  void declare(Flags& flags) {
    flags
        .add("-e,--regexp", "PATTERN", patterns,
             "An RE2 expression; a line may match any of several")
        .required();
    flags.add_switch("-F,--fixed-strings", fixed, "Take the patterns as literal text");
    flags.add_switch("-i,--ignore-case", ignore_case, "Ignore letter case");
    flags.add_switch("--invert-match", invert, "Keep the lines that do not match");
  }

  void prepare(Setup& /*setup*/) {
    if (patterns.empty()) throw UsageError("grep needs a pattern");
    const std::string& first = patterns.front();
    if (patterns.size() == 1 && !ignore_case &&
        (fixed || first.find_first_of("\\^$.|?*+()[]{}") == none)) {
      literal = first;
      return;
    }
    for (const std::string& pattern : patterns) {
      const std::string one = fixed ? RE2::QuoteMeta(pattern) : pattern;
      if (const RE2 compiled(one, options()); !compiled.ok()) {
        throw UsageError("the pattern " + excerpt(pattern) + " is wrong: " + compiled.error());
      }
      const bool is_quoting = one.rfind("\\Q") != none && one.find("\\E", one.rfind("\\Q")) == none;
      expression += (expression.empty() ? "(?:" : "|(?:") + one + (is_quoting ? "\\E)" : ")");
      for (const char* mark : {"\\A", "\\z", "(?"}) needs_own_line |= one.find(mark) != none;
    }
  }

  RE2::Options options() const {
    RE2::Options options(RE2::Quiet);
    options.set_case_sensitive(!ignore_case);
    options.set_never_capture(true);
    options.set_max_mem(8 * mib);
    return options;
  }
};

/// Searches many lines at once for a likely one, and then tests that line alone.
class Grep {
 public:
  using Settings = GrepSettings;
  static constexpr bool stateless = true;

  // Each mapper compiles its own, since threads that share an RE2 contend for its cache.
  explicit Grep(const Settings& settings) : settings_(settings) {
    if (settings.literal) return;
    RE2::Options options = settings.options();
    in_line_ = std::make_unique<RE2>(settings.expression, options);
    options.set_never_nl(true);
    in_text_ = std::make_unique<RE2>("(?m)" + settings.expression, options);
    if (!in_line_->ok())
      throw UsageError("the patterns are too large together: " + in_line_->error());
  }

  void map(const Lines& lines, Emit<Null, std::string>& emit) const {
    const std::string_view text = lines.text();
    // To RE2 only LF ends a line.
    const bool line_by_line = settings_.invert || lines.is_single() || settings_.needs_own_line ||
                              (in_text_ && (!in_text_->ok() || text.find('\r') != none));
    // After one match the next line is tested outright, which is quicker where most lines match.
    bool matched = false;
    for (std::size_t from = 0; from <= text.size();) {
      const std::size_t likely = line_by_line || matched ? from : find_likely(text, from);
      if (likely == none) return;
      const Lines::Line line = lines.line_at(likely, from);
      matched = matches(line.text);
      if (matched != settings_.invert) emit({}, line.text);
      from = line.next;
    }
  }

 private:
  std::size_t find_likely(std::string_view text, std::size_t from) const {
    if (settings_.literal) {
      const std::size_t at = scanner().find(text.substr(from), *settings_.literal);
      return at == none ? none : from + at;
    }
    re2::StringPiece match;
    if (!in_text_->Match(text, from, text.size(), RE2::UNANCHORED, &match, 1)) return none;
    return static_cast<std::size_t>(match.data() - text.data());
  }

  bool matches(std::string_view line) const {
    return settings_.literal ? scanner().find(line, *settings_.literal) != none
                             : RE2::PartialMatch(line, *in_line_);
  }

  const Settings& settings_;
  std::unique_ptr<RE2> in_line_;
  std::unique_ptr<RE2> in_text_;
};

}  // namespace

Job grep() {
  return job<Grep>("grep").describe("Keep the lines that match, in input order",
                                    "logs -e 'timeout after \\d+'");
}

}  // namespace sheaf::jobs
