#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include "support/support.hpp"

#include <algorithm>
#include <fstream>

#include "sheaf/main.hpp"

namespace support {

namespace fs = std::filesystem;

std::string fixture(const std::string& name) { return SHEAF_TEST_DATA "/" + name; }

std::string contents(const std::string& path) {
  return sheaf::read_whole_file(sheaf::native_file_system(), path);
}

std::string unhex(std::string_view digits) {
  std::string packed(digits);
  std::erase(packed, ' ');
  std::string bytes;
  for (std::size_t at = 0; at < packed.size(); at += 2)
    bytes.push_back(static_cast<char>(std::stoi(packed.substr(at, 2), nullptr, 16)));
  return bytes;
}

Scratch::Scratch()
    : path_(fs::canonical(fs::temp_directory_path()) /
            ("sheaf-test-" + std::to_string(std::random_device()()))) {
  fs::create_directory(path_);
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void Scratch::write(const sheaf::Tree& tree) const {
  for (const auto& [name, bytes] : tree) {
    fs::create_directories((path_ / name).parent_path());
    if (!name.ends_with('/')) std::ofstream(path_ / name, std::ios::binary) << bytes;
  }
}

sheaf::Tree Scratch::entries() const {
  sheaf::Tree tree;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path_)) {
    const std::string name = entry.path().lexically_relative(path_).string();
    tree[entry.is_directory() ? name + "/" : name] =
        entry.is_directory() ? "" : contents(entry.path().string());
  }
  return tree;
}

std::string Random::text(std::size_t longest, std::string_view alphabet) {
  std::string letters(below(longest + 1), ' ');
  for (char& letter : letters) letter = alphabet[below(alphabet.size())];
  return letters;
}

sheaf::Options Random::stress() {
  sheaf::Options options;
  options.threads = 1 + below(5);
  options.reducers = static_cast<std::uint32_t>(one_in(8) ? 300 : 1 + below(4));
  const auto tiny_or_usual = [&](std::size_t limit) { return one_in(4) ? 0 : 1 + below(limit); };
  options.tuning.read_bytes = tiny_or_usual(200);
  options.tuning.piece_bytes = tiny_or_usual(2000);
  options.tuning.table_bytes = tiny_or_usual(20'000);
  options.tuning.run_bytes = one_in(4) ? 0 : 300 + below(20'000);
  options.tuning.fan_in = one_in(2) ? 0 : 2 + below(6);
  options.tuning.always_spill = one_in(2);
  return options;
}

sheaf::Result run_built_in(const std::vector<std::string>& name_and_flags,
                           const sheaf::Options& options) {
  std::vector<sheaf::Job> jobs = sheaf::standard_jobs();
  sheaf::Job& job = *std::ranges::find(jobs, name_and_flags.front(), &sheaf::Job::name);
  sheaf::Flags flags;
  job.declare(flags);
  for (std::size_t i = 1; i < name_and_flags.size(); ++i) {
    const auto flag = std::ranges::find_if(flags.all(), [&](const sheaf::Flag& known) {
      return known.names.ends_with(name_and_flags[i]);
    });
    flag->set(flag->value_name.empty() ? "" : name_and_flags[++i]);
  }
  return sheaf::run(job, options);
}

}  // namespace support
