#include "cli/option_flags.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <ranges>

#include "sheaf/record.hpp"

namespace sheaf::cli {
namespace {

/// Shells make control characters awkward to type, so \n, \r, \t, \0, \\, \OOO and \xHH stand for
/// them.
std::string unescape(std::string_view text) {
  constexpr std::string_view letters = "nrt0\\";
  constexpr std::string_view meanings{"\n\r\t\0\\", letters.size()};
  std::string bytes;
  std::uint8_t byte = 0;
  const auto has_code = [&](std::size_t start, int base) {
    return text.size() >= 4 &&
           std::from_chars(&text[start], text.data() + 4, byte, base).ptr == text.data() + 4 &&
           (base == 16 || text[1] < '4');
  };
  while (!text.empty()) {
    if (text.front() != '\\' || text.size() == 1) {
      bytes.push_back(text.front());
      text.remove_prefix(1);
    } else if (text[1] == 'x' ? has_code(2, 16) : has_code(1, 8)) {
      bytes.push_back(static_cast<char>(byte));
      text.remove_prefix(4);
    } else if (const std::size_t index = letters.find(text[1]); index != std::string_view::npos) {
      bytes.push_back(meanings[index]);
      text.remove_prefix(2);
    } else {
      throw UsageError(excerpt(text.substr(0, 2)) +
                       R"( is not one of \n, \r, \t, \0, \\, \OOO and \xHH)");
    }
  }
  return bytes;
}

void take_setting(const Setting& setting, const std::string& text, Options& options) {
  std::vector<std::string> values{text};
  switch (setting.form) {
    case Setting::Form::escaped: values = {unescape(text)}; break;
    case Setting::Form::list: values = items_of(text); break;
    case Setting::Form::file:
      values.push_back(
          (setting.load != nullptr ? setting.load : read_whole_file)(*options.files, text));
      break;
    case Setting::Form::repeated: {
      const std::span<const std::string> earlier = options.settings.all(setting);
      values.insert(values.begin(), earlier.begin(), earlier.end());
      break;
    }
    default: break;
  }
  options.settings.set_all(setting, std::move(values));
  // Parsed now, so that the message names the flag.
  if (setting.form == Setting::Form::number || setting.form == Setting::Form::size)
    options.settings.number(setting);
}

void add_size(Flags& flags, const char* name, std::uint64_t& target, const char* help) {
  flags.add(
      {name, "SIZE", help, [&target](const std::string& text) { target = parse_size(text); }});
}

void add_inputs_from(const std::string& path, Options& options) {
  const std::string text = read_whole_file(*options.files, path);
  if (text.find('\0') != std::string::npos)
    throw UsageError(path + " holds zero bytes; it takes one path a line, in UTF-8");
  for (const std::string_view line : lines_of(text)) {
    if (!line.empty()) options.inputs.emplace_back(line);
  }
}

}  // namespace

std::vector<std::string> items_of(const std::string& list) {
  std::vector<std::string> items;
  for (const auto item : std::views::split(list, ',')) items.emplace_back(item.begin(), item.end());
  return items;
}

void add_listing_flags(Flags& flags, Options& options) {
  flags.heading("Input");
  flags.add({"--inputs-from", "FILE", "More inputs, one a line",
             [&options](const std::string& path) { add_inputs_from(path, options); }, true});
  flags.add("--include", "GLOB", options.include,
            "Read only the files whose path ends in a match, as for '*.log' or '2024/**/*.gz', and "
            "those under a directory that matches, as for 'archive' or '2024-*'");
  flags.add("--exclude", "GLOB", options.exclude,
            "Leave out the files and directories whose path ends in a match");
  flags.add_switch("--hidden", options.hidden, "Read names that start with _ or . too");
}

void add_split_flags(Flags& flags, Options& options, const Registry& registry) {
  flags.heading("Splitting");
  flags.add("--split", "STRATEGY", options.split,
            fmt::format("What a map task is: {}. Default: directory",
                        fmt::join(registry.strategies.names(), ", ")));
  add_unit_flags(flags, options);
  flags.add_switch("--no-helping", options.helping,
                   "Keep idle workers from helping with a stateless mapper's task", false);
}

void add_unit_flags(Flags& flags, Options& options) {
  add_size(flags, "--split-size", options.split_size,
           "For size, combine and pack. Default: from the input's size");
  flags.add("--depth", "N", options.depth,
            "Treat all that is under each directory N levels down as one directory");
}

void add_setting_flags(Flags& flags, Options& options, std::span<const Setting> settings) {
  for (const Setting& setting : settings) {
    const std::string name = fmt::format("--{}", setting.name);
    if (std::ranges::count(flags.all(), name, &Flag::names) > 0)
      continue;  // Several may declare it.
    flags.add(
        {name, std::string(setting.value_name), std::string(setting.help),
         [setting, &options](const std::string& text) { take_setting(setting, text, options); },
         setting.form == Setting::Form::repeated});
  }
}

void add_reader_flags(Flags& flags, Options& options, const Registry& registry) {
  flags.heading("Reading");
  flags.add(
      "--reader", "NAME", options.reader,
      fmt::format("{}. Default: from the job, --schema, and the first file's signature or suffix",
                  fmt::join(registry.readers.names(), ", ")));
  for (const auto& [name, reader] : registry.readers.entries())
    add_setting_flags(flags, options, reader.settings);
  flags.add("--skip-bad", "N", options.skip_bad, "Pass over up to N damaged places, and list each");
}

void add_reshaping_flags(Flags& flags, Options& options, const Registry& registry) {
  flags.heading("Reshaping");
  add_setting_flags(flags, options, registry.reshaper.settings);
}

void add_commit_flags(Flags& flags, Options& options) {
  flags.add_switch("--overwrite", options.overwrite,
                   "Replace an earlier job's output, once the new one is whole");
  add_sync_flag(flags, options);
}

void add_sync_flag(Flags& flags, Options& options) {
  flags.add_switch("--no-sync", options.sync, "Leave flushing to the kernel", false);
}

void add_output_flags(Flags& flags, Options& options, const Registry& registry) {
  flags.heading("Output");
  flags.add("-o,--output", "DIR", options.output,
            "It appears whole or not at all. Default: standard output");
  flags.add("--writer", "NAME", options.writer,
            fmt::format("{}. Default: text", fmt::join(registry.writers.names(), ", ")));
  flags.add("--reducers", "N", options.reducers,
            "Output parts. Default: 1. 0 is map only, with a part for each task");
  for (const auto& [name, writer] : registry.writers.entries())
    add_setting_flags(flags, options, writer.settings);
  add_commit_flags(flags, options);
  flags.add_switch("--no-success-file", options.success_file,
                   "Write no _SUCCESS, which Hadoop 0.20 takes for a part", false);
}

void add_report_flag(Flags& flags, Options& options, std::string& path) {
  flags.add({"--report", "FILE", "Write the tasks, phases and counters to FILE.html or FILE.json",
             [&](const std::string& file) {
               if (!file.ends_with(".html") && !file.ends_with(".json"))
                 throw UsageError("its name must end in .html or .json");
               const std::string directory = file.substr(0, file.rfind('/') + 1);
               // Found out now, and not after a long job.
               if (!directory.empty() &&
                   options.files->status(directory).kind != FileStatus::Kind::directory) {
                 throw UsageError("there is no directory " + directory);
               }
               options.own_files.push_back(path = file);
             }});
}

void add_cache_flags(Flags& flags, Options& options) {
  flags.heading("Reruns");
  flags.add("--cache", "DIR", options.cache,
            "Keep each task's output, and map only the tasks that have changed");
  add_size(flags, "--cache-size", options.cache_size,
           "The least recently used go first. Default: 20G");
  flags.add("--cache-key", "TEXT", options.cache_key,
            "Reuse only what was kept under the same text");
  flags.add("--depends", "PATH", options.depends,
            "A file or directory that the mapper reads where sheaf cannot see it");
}

void add_check_flags(Flags& flags, CheckOptions& how) {
  flags.heading("Check");
  flags.add("--seed", "N", how.seed, "Of the sample and the changes. Default: 1");
  flags.add("--sample", "N", how.most_records, "The most records to take. Default: 20000");
}

void add_resource_flags(Flags& flags, Options& options) {
  flags.heading("Resources");
  flags.add({"--threads", "N", "Default: one for each core, within a container's CPU quota",
             [&options](const std::string& text) {
               options.threads = static_cast<std::size_t>(parse_integer(text, 1, 1024));
             }});
  add_size(flags, "--memory", options.memory,
           "The budget, such as 512M or 4G, apart from child processes. Default: half of the "
           "machine's or cgroup's");
  flags.add("--temp", "DIR", options.temp,
            "For spills. Default: beside the output, or $TMPDIR or /var/tmp");
}

}  // namespace sheaf::cli
