#include <re2/re2.h>

#include <algorithm>
#include <boost/nowide/utf/utf.hpp>
#include <memory>

#include "jobs/jobs.hpp"
#include "sheaf/formats.hpp"

namespace sheaf::jobs {
namespace {

constexpr std::size_t none = std::string_view::npos;

/// RE2 matches nothing to a byte that is not UTF-8, so each such byte becomes U+FFFD.
void replace_invalid_bytes(std::string_view text, Buffer& out) {
  using Utf8 = boost::nowide::utf::utf_traits<char>;
  out.clear();
  for (const char* at = text.begin(); at != text.end();) {
    const char* end = at;
    const bool is_valid = boost::nowide::utf::is_valid_codepoint(Utf8::decode(end, text.end()));
    out.append(is_valid ? std::string_view(at, end) : "\ufffd");
    at = is_valid ? end : at + 1;
  }
}

struct GrepSettings {
  std::vector<std::string> patterns;
  bool fixed = false;
  bool ignore_case = false;
  bool invert = false;

  std::optional<std::string> literal;  // Set where a plain search will do; in lower case for -i.
  std::string expression;
  bool needs_own_line = false;  // The expression would match differently among other lines.

  bool has_wildcard = false;  // It may match a character that it does not spell.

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
    if (patterns.size() == 1 && (fixed || first.find_first_of("\\^$.|?*+()[]{}") == none)) {
      if (!ignore_case) {
        literal = first;
        return;
      }
      if (std::ranges::all_of(first,
                              [](char letter) { return static_cast<std::uint8_t>(letter) < 0x80; }))
        scanner().to_lower(first, literal.emplace(first).data());
    }
    for (const std::string& pattern : patterns) {
      const std::string one = fixed ? RE2::QuoteMeta(pattern) : pattern;
      if (const RE2 compiled(one, options()); !compiled.ok()) {
        throw UsageError("the pattern " + excerpt(pattern) + " is wrong: " + compiled.error());
      }
      has_wildcard |=
          !fixed &&
          RE2::PartialMatch(one, RE2(R"(\.|\^[^\]]*\]|\\[DPSWpx]|[\x80-\xff])", RE2::Latin1));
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
    if (!settings.literal) compile();
  }

  void map(const Lines& lines, Emit<Null, std::string>& emit) {
    const std::string_view text = lines.text();
    choose_search(text);
    has_invalid_bytes_ = settings_.has_wildcard && !searched_ && !is_utf8(text);
    // To RE2 only LF ends a line.
    const bool line_by_line = settings_.invert || lines.is_single() || settings_.needs_own_line ||
                              has_invalid_bytes_ ||
                              (!searched_ && (!in_text_->ok() || text.find('\r') != none));
    // After one match the next line is tested outright, which is quicker where most lines match.
    bool matched = false;
    for (std::size_t from = 0; from <= text.size();) {
      const std::size_t likely = line_by_line || matched ? from : find_likely(text, from);
      if (likely == none) return;
      const Lines::Line line = lines.line_at(likely, from);
      matched = matches(line.text, static_cast<std::size_t>(line.text.data() - text.data()));
      if (matched != settings_.invert) emit({}, line.text);
      from = line.next;
    }
  }

 private:
  void compile() {
    RE2::Options options = settings_.options();
    in_line_ = std::make_unique<RE2>(settings_.expression, options);
    options.set_never_nl(true);
    in_text_ = std::make_unique<RE2>("(?m)" + settings_.expression, options);
    if (!in_line_->ok())
      throw UsageError("the patterns are too large together: " + in_line_->error());
  }

  void choose_search(std::string_view text) {
    searched_.reset();
    if (!settings_.literal) return;
    // Only the Kelvin sign and the long s are other cases of an ASCII letter.
    const auto has_other_case = [&](char letter, std::string_view other) {
      return settings_.literal->find(letter) != none && scanner().find(text, other) != none;
    };
    if (!settings_.ignore_case) {
      searched_ = text;
    } else if (!has_other_case('k', "\u212a") && !has_other_case('s', "\u017f")) {
      lowered_.resize(text.size());
      scanner().to_lower(text, lowered_.data());
      searched_ = lowered_.view();
    } else if (!in_line_) {
      compile();
    }
  }

  std::size_t find_likely(std::string_view text, std::size_t from) const {
    if (searched_) {
      const std::size_t at = scanner().find(searched_->substr(from), *settings_.literal);
      return at == none ? none : from + at;
    }
    re2::StringPiece match;
    if (!in_text_->Match(text, from, text.size(), RE2::UNANCHORED, &match, 1)) return none;
    return static_cast<std::size_t>(match.data() - text.data());
  }

  bool matches(std::string_view line, std::size_t start) {
    if (has_invalid_bytes_ && !is_utf8(line)) {
      replace_invalid_bytes(line, replaced_);
      line = replaced_.view();
    }
    return searched_
               ? scanner().find(searched_->substr(start, line.size()), *settings_.literal) != none
               : RE2::PartialMatch(line, *in_line_);
  }

  const Settings& settings_;
  std::optional<std::string_view> searched_;  // For the literal. Unset: RE2 searches the text.
  Buffer lowered_;
  bool has_invalid_bytes_ = false;
  Buffer replaced_;
  std::unique_ptr<RE2> in_line_;
  std::unique_ptr<RE2> in_text_;
};

}  // namespace

Job grep() {
  return job<Grep>("grep").describe("Keep the lines that match, in input order",
                                    "logs -e 'timeout after \\d+'");
}

}  // namespace sheaf::jobs
