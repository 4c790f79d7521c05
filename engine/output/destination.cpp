#include "output/destination.hpp"

namespace sheaf {
namespace {

class AppendedFile final : public OutputFile {
 public:
  AppendedFile(std::unique_ptr<File> file, bool sync, std::atomic<std::uint64_t>& total)
      : file_(std::move(file)), sync_(sync), total_(total) {}

  void append(std::span<const std::string_view> pieces) override {
    std::uint64_t count = 0;
    for (const std::string_view piece : pieces) count += piece.size();
    const bool is_large = count >= 256 * kib;
    // Blocks that are allocated in one go make the write a third quicker.
    if (is_large) file_->advise(File::Hint::will_write, size_, count);
    file_->write_all(size_, pieces);
    // The disk then works while later chunks are made, and the last sync has little left to do.
    if (is_large && sync_) file_->advise(File::Hint::will_sync, size_, count);
    size_ += count;
  }

  std::uint64_t size() const override { return size_; }

  void close() override {
    if (sync_) file_->sync();
    file_->close();
    total_ += size_;
  }

 private:
  std::unique_ptr<File> file_;
  bool sync_;
  std::atomic<std::uint64_t>& total_;
  std::uint64_t size_ = 0;
};

class StandardOutput final : public Destination {
 public:
  explicit StandardOutput(FileSystem& files) : files_(files) {}

  std::unique_ptr<OutputFile> create(const std::string& /*name*/) override {
    return append_to(files_.create("-"), false);
  }
  bool is_stream() const override { return true; }
  void commit() override {}

 private:
  FileSystem& files_;
};

class NoFiles final : public Destination {
 public:
  std::unique_ptr<OutputFile> create(const std::string& name) override {
    throw Error("there is no output to hold " + name);
  }
  bool is_stream() const override { return false; }
  void commit() override {}
};

class PlainPart final : public Part {
 public:
  explicit PlainPart(std::unique_ptr<OutputFile> file) : file_(std::move(file)) {}
  void append(const Chunk& chunk) override { file_->append(chunk.bytes.view()); }
  void finish() override { file_->close(); }

 private:
  std::unique_ptr<OutputFile> file_;
};

}  // namespace

std::unique_ptr<Part> OutputFormat::open(Output& output, const std::string& name) const {
  return std::make_unique<PlainPart>(output.create(name));
}

std::unique_ptr<OutputFile> Destination::append_to(std::unique_ptr<File> file, bool sync) {
  return std::make_unique<AppendedFile>(std::move(file), sync, bytes_written_);
}

std::unique_ptr<Destination> no_files() { return std::make_unique<NoFiles>(); }

std::unique_ptr<Destination> standard_output(FileSystem& files) {
  return std::make_unique<StandardOutput>(files);
}

}  // namespace sheaf
