#include "generate_tree.hpp"

#include <fmt/format.h>

#include <fstream>
#include <stdexcept>
#include <string>

namespace sheaf::bench {
namespace {

namespace fs = std::filesystem;

// Deals one stream of records out to consecutive files.
class Dealer {
 public:
  explicit Dealer(const Source& source) : source_(source) {}

  // `end` is a position in the whole stream, so that overshoots do not add up.
  void write_file(const fs::path& path, std::uint64_t end) {
    constexpr std::size_t flush_size = 1 << 20;
    std::ofstream file(path, std::ios::binary);
    buffer_ = source_.header;
    while (position_ < end && file) {
      const std::size_t before = buffer_.size();
      source_.append_record(buffer_);
      position_ += source_.nominal_size.value_or(buffer_.size() - before);
      ++totals_.records;
      if (buffer_.size() >= flush_size) {
        flush(file);
      }
    }
    flush(file);
    file.close();
    if (!file) {
      throw std::runtime_error(fmt::format("cannot write {}", path.string()));
    }
    ++totals_.files;
  }

  [[nodiscard]] Totals totals() const { return totals_; }

 private:
  void flush(std::ofstream& file) {
    file << buffer_;
    totals_.bytes += buffer_.size();
    buffer_.clear();
  }

  const Source& source_;
  std::string buffer_;
  std::uint64_t position_ = 0;
  Totals totals_;
};

}  // namespace

Totals write_tree(const fs::path& root, const Source& source, std::uint64_t bytes, Layout layout,
                  std::string_view suffix) {
  const std::uint64_t skew = bytes * layout.skew_percent / 100;
  Dealer dealer(source);
  std::uint64_t start = 0;
  for (std::uint64_t number = 0; number < layout.directories; ++number) {
    const fs::path directory = root / fmt::format("{:06}", number);
    fs::create_directories(directory);
    const std::uint64_t end = skew + ((bytes - skew) * (number + 1) / layout.directories);
    for (std::uint64_t file = 0; file < layout.files_per_directory; ++file) {
      dealer.write_file(directory / fmt::format("{:06}.{}", file, suffix),
                        start + ((end - start) * (file + 1) / layout.files_per_directory));
    }
    start = end;
  }
  return dealer.totals();
}

}  // namespace sheaf::bench
