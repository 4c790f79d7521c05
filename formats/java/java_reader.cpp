#include <fmt/format.h>

#include <algorithm>

#include "detect/signatures.hpp"
#include "entries.hpp"
#include "java/record_decoder.hpp"

namespace sheaf {
namespace {

class JavaReader final : public Reader {
 public:
  JavaReader(Input& input, const java::RecordSpec& spec) : input_(input), decoder_(spec) {}

  bool read(Batch& batch) override {
    const std::string_view window = input_.fill(batch.storage, std::exchange(wanted_, 1));
    if (input_.offset() == 0) refuse_archive(input_, window);
    // Running out of bytes throws, which is slow, so stop where the next record might.
    const std::size_t reserve = input_.exhausted() ? 0 : std::min(largest_, window.size() / 4);
    try {
      for (std::size_t room = input_.most_records(); input_.window().size() > reserve; --room) {
        if (room == 0) return true;
        add_record(batch);
      }
    } catch (const java::Fault& fault) {
      const std::uint64_t needed =
          input_.window().size() + std::min<std::uint64_t>(fault.missing, 2 * max_record_size);
      const bool is_there =
          !input_.exhausted() && input_.offset() + needed <= input_.size().value_or(end_of_file);
      if (fault.missing > 0 && is_there) {
        wanted_ = needed;
        return true;
      }
      if (fault.missing > 0 && input_.exhausted() && input_.has_grown()) return false;
      input_.fail(input_.offset(),
                  fmt::format("record {}: {}", count_ + 1, explain(fault, needed)));
    }
    return !input_.exhausted();
  }

 private:
  void add_record(Batch& batch) {
    const std::size_t size = decoder_.measure(input_.window(), batch);
    if (size == 0) throw java::Fault("it takes no bytes, so the file would never end");
    decoder_.add(input_.window().substr(0, size), input_.offset(), batch);
    input_.consume(size);
    largest_ = std::max(largest_, size);
    ++count_;
  }

  std::string explain(const java::Fault& fault, std::uint64_t needed) const {
    if (fault.missing == 0) return fault.describe();
    const std::uint64_t left =
        input_.size() ? *input_.size() - input_.offset() : input_.window().size();
    java::Fault shortage(
        fmt::format("the record needs at least {} bytes and the file has {} left: it is cut off, "
                    "or the layout is wrong",
                    needed, left));
    shortage.field = fault.field;
    return shortage.describe();
  }

  Input& input_;
  java::RecordDecoder decoder_;
  std::size_t wanted_ = 1;
  std::size_t largest_ = 0;
  std::uint64_t count_ = 0;
};

class JavaFormat final : public InputFormat {
 public:
  explicit JavaFormat(const ReaderSetup& setup) : spec_(setup) {}

  std::unique_ptr<Reader> open(Input& input) const override {
    return std::make_unique<JavaReader>(input, spec_);
  }
  std::string why_not_cut(std::string_view /*head*/) const override {
    return "Java records have no marks between them";
  }
  Type record_type() const override { return spec_.record_type(); }
  std::vector<Type> field_types() const override { return spec_.field_types(); }

 private:
  java::RecordSpec spec_;
};

}  // namespace

ReaderEntry java_reader() {
  return {
      make_format<JavaFormat>,
      [](const Probe& probe) { return java::RecordSpec::is_given(probe.options, probe.request); },
      {java::schema_setting}};
}

}  // namespace sheaf
