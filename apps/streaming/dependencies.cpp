#include "streaming/dependencies.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <cstdlib>
#include <ranges>

#include "sheaf/error.hpp"

namespace sheaf::streaming {
namespace {

std::string variable(const std::string& name) {
  const char* value =
      std::getenv(name.c_str());  // NOLINT(*-mt-unsafe): sheaf never sets a variable
  return value != nullptr ? value : "";
}

void add_name(const std::string& name, Setup& setup) {
  FileSystem& files = *setup.options().files;
  const auto status_of = [&](const std::string& path) {
    try {
      return files.status(path);
    } catch (const SystemError&) {
      return FileStatus{};  // Most words are no path at all.
    }
  };
  if (status_of(name).kind == FileStatus::Kind::regular) setup.named_files.push_back(name);
  if (name.empty() || name.find('/') != std::string::npos) return;
  const std::string path = variable("PATH");
  for (const auto directory : std::views::split(path, ':')) {
    const FileStatus program = status_of(join_path({directory.begin(), directory.end()}, name));
    if (program.kind != FileStatus::Kind::regular) continue;
    setup.facts.push_back(
        fmt::format("{} {} {} {}", name, program.id.inode, program.size, program.changed));
    return;
  }
}

}  // namespace

void add_dependencies(std::string_view command, Setup& setup) {
  for (const char* name : {"LANG", "LC_ALL", "LC_COLLATE", "LC_CTYPE", "LC_NUMERIC", "TZ"})
    setup.facts.push_back(variable(name));

  // What a command redirects its output to changes with every run, and is not read.
  std::string text(command);
  RE2::GlobalReplace(&text, R"(>+\s*("[^"]*"|'[^']*'|[^\s;|&()'"]+))", " ");
  RE2::GlobalReplace(&text, R"((^|\s)~/)", R"(\1$HOME/)");
  const RE2 reference(R"(\$\{?([A-Za-z_]\w*)\}?)");
  std::string expanded;
  re2::StringPiece rest(text);
  for (std::array<re2::StringPiece, 2> match;
       reference.Match(rest, 0, rest.size(), RE2::UNANCHORED, match.data(), 2);) {
    setup.facts.push_back(variable(std::string(match[1])));
    expanded.append(rest.data(), match[0].data()).append(setup.facts.back());
    rest.remove_prefix(static_cast<std::size_t>(match[0].end() - rest.data()));
  }
  expanded.append(rest.data(), rest.size());

  // Each word, and each quoted stretch, which may be a name with spaces in it.
  for (const char* pattern : {R"(([^\s'"=;|&<()`,]+))", "'([^']*)'", "\"([^\"]*)\""}) {
    const RE2 word(pattern);
    rest = expanded;
    for (std::string name; RE2::FindAndConsume(&rest, word, &name);) add_name(name, setup);
  }
}

}  // namespace sheaf::streaming
