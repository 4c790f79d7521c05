#include "sheaf/testing.hpp"

#include <ostream>

namespace sheaf::test {
namespace {

const Registry& shared_registry() {
  static const Registry registry = standard_registry();
  return registry;
}

Options in_memory(Options options, const Given& given, MemoryFileSystem& files) {
  options.files = &files;
  if (given.pairs) options.pairs = &*given.pairs;
  if (options.inputs.empty()) options.inputs = {"."};
  if (options.threads == 0) options.threads = 1;
  return options;
}

}  // namespace

Given::Given(const std::vector<std::string>& lines) {
  std::string& text = tree[only_file];
  for (const std::string& line : lines) text.append(line).push_back('\n');
}

std::string Written::compare(const PairSet& expected) const {
  last_mismatch_ = describe_mismatch(expected.lines(), set_.lines(), in_order);
  return last_mismatch_;
}

std::ostream& operator<<(std::ostream& out, const Written& written) {
  if (!written.last_mismatch_.empty()) return out << '\n' << written.last_mismatch_;
  for (const std::string& line : written.set_.lines()) out << '\n' << line;
  return out << '\n';
}

Result execute(const Job& job, const Given& given, Options options, const Registry* registry) {
  MemoryFileSystem files(given.tree);
  return sheaf::run(job, in_memory(std::move(options), given, files),
                    registry != nullptr ? *registry : shared_registry());
}

CheckReport check(const Job& job, const Given& given, Options options, const CheckOptions& how) {
  MemoryFileSystem files(given.tree);
  return sheaf::check(job, in_memory(std::move(options), given, files), shared_registry(), how);
}

}  // namespace sheaf::test
