// A reader of one's own, for netstrings such as "5:hello,", with a setting of its own. Every
// built-in job can then use it:
//   netstrings run sort INPUT --reader netstring --terminator ';'

#include <charconv>

#include "sheaf/main.hpp"

namespace {

constexpr sheaf::Setting terminator_setting{"terminator", sheaf::Setting::Form::escaped, "TEXT",
                                            "What ends a netstring. Default: a comma"};

class NetstringReader final : public sheaf::Reader {
 public:
  NetstringReader(sheaf::Input& input, std::string_view terminator)
      : input_(input), terminator_(terminator) {}

  bool read(sheaf::Batch& batch) override {
    input_.fill(batch.storage, wanted_);
    while (take_one(batch)) {
    }
    if (input_.exhausted() && !input_.window().empty())
      input_.fail(input_.offset(), "the last netstring is cut off");
    return !input_.exhausted();
  }

 private:
  /// False if the window does not hold a whole record.
  bool take_one(sheaf::Batch& batch) {
    const std::string_view window = input_.window();
    std::uint32_t size = 0;
    const auto [colon, error] = std::from_chars(window.begin(), window.end(), size);
    wanted_ = window.size() + 1;
    if (colon == window.end()) return false;
    if (error != std::errc() || *colon != ':')
      input_.fail(input_.offset(), "expected a length and a colon");

    const auto start = static_cast<std::size_t>(colon + 1 - window.begin());
    wanted_ = start + size + terminator_.size();
    if (window.size() < wanted_) return false;
    if (!window.substr(start + size).starts_with(terminator_))
      input_.fail(input_.offset(), "the netstring does not end in its terminator");
    batch.add(window.substr(start, size), input_.offset());
    input_.consume(wanted_);
    return true;
  }

  sheaf::Input& input_;
  std::string_view terminator_;
  std::size_t wanted_ = 1;
};

class NetstringFormat final : public sheaf::InputFormat {
 public:
  explicit NetstringFormat(const sheaf::SettingValues& settings)
      : terminator_(settings.has(terminator_setting) ? settings.text(terminator_setting) : ",") {}

  std::unique_ptr<sheaf::Reader> open(sheaf::Input& input) const override {
    return std::make_unique<NetstringReader>(input, terminator_);
  }

 private:
  std::string terminator_;
};

sheaf::ReaderEntry netstring_reader() {
  const auto make = [](const sheaf::ReaderSetup& setup) {
    return std::make_unique<NetstringFormat>(setup.options.settings);
  };
  return {.make = make, .settings = {terminator_setting}};
}

}  // namespace

int main(int argc, char** argv) {
  sheaf::Registry registry = sheaf::standard_registry();
  registry.readers.add("netstring", netstring_reader());
  return sheaf::main(argc, argv, sheaf::standard_jobs(), registry);
}
