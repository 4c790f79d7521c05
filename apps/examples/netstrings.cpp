// A reader of one's own, for netstrings such as "5:hello,". Every built-in job can then use it:
//   netstrings run sort INPUT --reader netstring

#include <charconv>

#include "sheaf/main.hpp"

namespace {

class NetstringReader final : public sheaf::Reader {
 public:
  explicit NetstringReader(sheaf::Input& input) : input_(input) {}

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
    wanted_ = start + size + 1;
    if (window.size() < wanted_) return false;
    if (window[wanted_ - 1] != ',')
      input_.fail(input_.offset(), "the netstring does not end in a comma");
    batch.add(window.substr(start, size), input_.offset());
    input_.consume(wanted_);
    return true;
  }

  sheaf::Input& input_;
  std::size_t wanted_ = 1;
};

struct NetstringFormat final : sheaf::InputFormat {
  std::unique_ptr<sheaf::Reader> open(sheaf::Input& input) const override {
    return std::make_unique<NetstringReader>(input);
  }
};

}  // namespace

int main(int argc, char** argv) {
  sheaf::Registry registry = sheaf::standard_registry();
  registry.readers.add("netstring", {[](const sheaf::ReaderSetup& /*setup*/) {
                         return std::make_unique<NetstringFormat>();
                       }});
  return sheaf::main(argc, argv, sheaf::standard_jobs(), registry);
}
