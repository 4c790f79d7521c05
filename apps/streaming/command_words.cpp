#include "streaming/command_words.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ranges>
#include <utility>

#include "sheaf/file_system.hpp"

namespace sheaf::streaming {
namespace {

/// The words of a command that the shell would only pass on: a program, and arguments with at most
/// single quotes. Starting that directly saves a third of a small task's time. Empty for any other.
std::vector<std::string> plain_words(const std::string& command) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./,:=@";
  std::vector<std::string> words;
  bool is_quoted = false;
  bool is_in_word = false;
  for (const char letter : command) {
    if (letter == ' ' && !is_quoted) {
      is_in_word = false;
      continue;
    }
    if (!std::exchange(is_in_word, true)) words.emplace_back();
    if (letter == '\'') {
      is_quoted = !is_quoted;
    } else if (is_quoted || plain.find(letter) != std::string_view::npos) {
      words.back() += letter;
    } else {
      return {};
    }
  }

  // The shell has its own versions of some programs, and runs scripts that have no #! line.
  constexpr auto known =
      std::to_array<std::string_view>({"awk", "mawk", "gawk", "cat", "cut", "grep", "sed", "tr",
                                       "sort", "uniq", "wc", "jq", "perl", "python", "python3"});
  if (is_quoted || words.empty() || std::ranges::count(known, words.front()) == 0) return {};
  return words;
}

/// The text between the bars of pipelines, with all that is quoted left out.
std::vector<std::string> pipeline_stages(std::string command) {
  RE2::GlobalReplace(
      &command,
      RE2(R"((?s)\\.|'[^']*'|"(?:\\.|[^"\\])*"|`[^`]*`|\$\([^()]*\)|[<>][&|])", RE2::Latin1), "_");
  RE2::GlobalReplace(&command, RE2(R"(\|\|)", RE2::Latin1), ";");
  std::vector<std::string> stages;
  for (const auto stage : std::views::split(command, '|'))
    stages.emplace_back(stage.begin(), stage.end());
  return stages;
}

/// Only bash keeps the status of each command in a pipeline. Its pipefail would not do: that also
/// changes what `if` and `&&` decide, and fails a command that `head` has cut short or a grep that
/// has found nothing. The options make it read the command as sh would.
std::vector<std::string> checked_pipeline(const std::string& command,
                                          const std::vector<std::string>& stages) {
  const RE2 grep(R"(\b(?:(?:z|bz|xz|zstd)?[ef]?grep|rg)(?:\s[^;&\n]*)?(?:[\s;})]|fi|done)*$)",
                 RE2::Latin1);
  // A bar inside a compound command is not one of the last pipeline, so places cannot be counted.
  const RE2 compound(R"([()]|(?:^|[\s;])(?:\}|done|fi|esac)(?:[\s;]|$))", RE2::Latin1);
  std::string harmless = "0:*|141:*";  // Each is a status, and the command's place from the end.
  bool is_place_known = true;
  for (std::size_t place = 1; place <= stages.size(); ++place) {
    const std::string& stage = stages[stages.size() - place];

    // xargs turns grep's 1 into 123.
    if (RE2::PartialMatch(stage, grep))
      harmless += fmt::format("|1:{0}|123:{0}", is_place_known ? std::to_string(place) : "*");
    is_place_known &= !RE2::PartialMatch(stage, compound);
  }
  constexpr const char* check = R"(
set -- "$?" "${{PIPESTATUS[@]}}"
[ "$1" = 0 ] || exit "$1"
while shift; [ $# -gt 1 ]; do
  case $1:$# in {}) continue; esac
  echo "a command before the last of the pipeline exited with status $1;" \
    "if that is no failure, write {{ COMMAND || true; }}" >&2
  exit "$1"
done)";
  return {"/bin/bash",
          "--norc",
          "+B",
          "-O",
          "xpg_echo",
          "-c",
          command + "\n" + fmt::format(check, harmless),
          "sh"};
}

}  // namespace

std::vector<std::string> shell_words(const std::string& command) {
  if (std::vector<std::string> words = plain_words(command); !words.empty()) return words;
  const std::vector<std::string> stages = pipeline_stages(command);
  if (stages.size() > 1) return checked_pipeline(command, stages);
  return {"/bin/sh", "-c", command};
}

std::vector<std::string> hadoop_words(std::string_view command) {
  std::vector<std::string> words(1);
  char quote = '\0';
  for (const char letter : command) {
    const bool is_quote = quote == '\0' ? letter == '\'' || letter == '"' : letter == quote;
    if (is_quote) quote = quote == '\0' ? letter : '\0';
    if (is_quote || (letter == ' ' && quote == '\0')) {
      words.emplace_back();
    } else {
      words.back() += letter;
    }
  }
  std::erase(words, "");
  return words;
}

std::string find_program(const std::string& name) {
  const char* const path = std::getenv("PATH");  // NOLINT(*-mt-unsafe): sheaf never sets a variable
  for (const auto directory :
       std::views::split(std::string_view(path != nullptr ? path : ""), ':')) {
    std::string program = join_path({directory.begin(), directory.end()}, name);
    if (::access(program.c_str(), X_OK) == 0 &&
        native_file_system().status(program).kind == FileStatus::Kind::regular)
      return program;
  }
  return "";
}

}  // namespace sheaf::streaming
