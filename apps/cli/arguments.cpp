#include "cli/arguments.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <map>

#include "sheaf/error.hpp"
#include "sheaf/scan.hpp"

namespace sheaf::cli {
namespace {

/// A lone dash is standard input, and a negative number may be a key.
bool looks_like_flag(const std::string& argument) {
  return argument.size() > 1 && argument[0] == '-' && (argument[1] < '0' || argument[1] > '9');
}

std::vector<std::string> operands_of(const CLI::App& app, const Flags& flags) {
  std::vector<std::string> operands;
  bool flags_ended = false;
  for (std::string& argument : app.remaining()) {
    if (!flags_ended && argument == "--") {
      flags_ended = true;
    } else if (!flags_ended && looks_like_flag(argument)) {
      std::vector<std::string> names;
      for (const Flag& flag : flags.all()) names.push_back(long_name(flag));
      const std::string name = argument.substr(0, argument.find('='));
      std::string advice = suggest(name, names);
      advice = advice.substr(0, advice.find(" The choices")) +
               " Add --help to this command for its options";
      if (!argument.starts_with("--"))
        advice +=
            ". Quote a value that has spaces, and put -- before a key or path that starts with a "
            "dash";
      throw UsageError("there is no option " + excerpt(name) + advice);
    } else {
      operands.push_back(std::move(argument));
    }
  }
  return operands;
}

}  // namespace

std::string long_name(const Flag& flag) { return flag.names.substr(flag.names.rfind(',') + 1); }

std::string usage_of(const Flag& flag) {
  std::string term = flag.names;
  if (const std::size_t comma = term.find(','); comma != std::string::npos)
    term.insert(comma + 1, " ");
  return flag.value_name.empty() ? term : term + " " + flag.value_name;
}

std::optional<std::vector<std::string>> parse_arguments(const Flags& flags,
                                                        std::span<const std::string> arguments) {
  // Operands are taken as extras, since CLI11 would split one that is in brackets at its commas.
  CLI::App app;
  app.allow_extras();
  std::map<const CLI::Option*, std::pair<const Flag*, std::size_t>> uses;
  try {
    for (const Flag& flag : flags.all()) {
      CLI::Option* option = flag.value_name.empty()
                                ? app.add_flag(flag.names)->disable_flag_override()
                                : app.add_option(flag.names)->type_name(flag.value_name);
      uses[option->take_all()] = {&flag, 0};
    }
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    return std::nullopt;
  } catch (const CLI::ArgumentMismatch& error) {
    for (const auto& [option, use] : uses) {
      const Flag& flag = *use.first;
      if (!flag.value_name.empty() && option->check_name(arguments.back()))
        throw UsageError(arguments.back() + " needs a value: " + usage_of(flag));
    }
    throw UsageError(error.what());
  } catch (const CLI::Error& error) {
    throw UsageError(error.what());
  }

  std::vector<std::string> operands = operands_of(app, flags);
  // Only now, since a flag that is missing may be one that is mistyped.
  for (const auto& [option, use] : uses) {
    if (use.first->is_required && option->empty())
      throw UsageError(long_name(*use.first) + " is required");
  }
  for (const CLI::Option* option : app.parse_order()) {
    auto& [flag, count] = uses.at(option);
    const std::string& value = option->results().at(count++);
    if (count > 1 && !flag->repeats && value != option->results().front()) {
      throw UsageError(long_name(*flag) + " is given twice, with different values");
    }
    try {
      if (value.empty() && !flag->repeats) throw UsageError("its value is empty");
      flag->set(value);
    } catch (const UsageError& error) {
      throw UsageError(long_name(*flag) + ": " + error.what());
    }
  }
  return operands;
}

std::string help_row(const std::string& term, const std::string& text) {
  constexpr std::size_t indent = 28;
  constexpr std::size_t width = 90;
  std::string row;
  std::string line = "  " + term;
  for (const std::string_view word : words(text)) {
    if (line.size() + word.size() >= width ||
        (row.empty() && line.size() >= indent && line.size() == term.size() + 2)) {
      row += std::exchange(line, "") + "\n";
    }
    line.resize(std::max(line.size() + 1, indent), ' ');
    line += word;
  }
  return row + line + "\n";
}

std::string describe_flags(const Flags& flags) {
  std::string text;
  const std::string* heading = nullptr;
  for (const Flag& flag : flags.all()) {
    if (heading == nullptr || *heading != flag.heading) text += "\n" + flag.heading + ":\n";
    heading = &flag.heading;
    text += help_row(usage_of(flag), flag.help);
  }
  return text;
}

}  // namespace sheaf::cli
