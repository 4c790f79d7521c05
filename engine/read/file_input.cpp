#include "read/file_input.hpp"

#include <tbb/parallel_for_each.h>

#include <algorithm>

#include <boost/algorithm/string/case_conv.hpp>
#include "io/listed_source.hpp"
#include "io/machine.hpp"
#include "sheaf/error.hpp"

namespace sheaf {
namespace {

constexpr std::size_t head_size = 512;

/// The last suffix of a path's file name, in lower case and with its dot, or "".
std::string suffix_of(std::string_view path) {
  const std::size_t dot = path.find_last_of("./");
  if (dot == std::string_view::npos || path[dot] != '.') return "";
  return boost::to_lower_copy(std::string(path.substr(dot)), std::locale::classic());
}

}  // namespace

/// Lets the start of a pipe be read twice.
class RecordedPipe final : public File {
 public:
  RecordedPipe(std::string path, std::unique_ptr<File> pipe)
      : File(std::move(path)), pipe_(std::move(pipe)) {}

  void stop_recording() { recording_ = false; }

  std::optional<std::size_t> read(std::uint64_t offset, std::span<char> into) override {
    if (offset < start_.size()) return start_.copy(into.data(), into.size(), offset);
    const std::optional<std::size_t> count = pipe_->read(offset, into);
    if (recording_) start_.append(into.data(), count.value_or(0));
    return count;
  }
  FileStatus status() override { return pipe_->status(); }
  std::size_t write(std::uint64_t offset, std::span<const std::string_view> pieces) override {
    return pipe_->write(offset, pieces);
  }
  void sync() override { pipe_->sync(); }
  void close() override { pipe_->close(); }

 private:
  std::unique_ptr<File> pipe_;
  std::string start_;
  bool recording_ = true;
};

std::unique_ptr<InputSource> file_input(const Options& options, const Registry& registry,
                                        std::size_t read_size) {
  return std::make_unique<FileInput>(options, registry, read_size);
}

Input FileInput::decode(const std::string& path, std::unique_ptr<ByteSource> source,
                        Input::Range range, std::size_t read_size,
                        const ReserveMemory& reserve) const {
  if (const DecompressorEntry* decompressor = registry_.decompressors.find(suffix_of(path))) {
    source = decompressor->filter(std::move(source));
    source->limit_memory(memory_budget(options_), reserve);
  }
  return {path, std::move(source), range, read_size, reserve};
}

Input FileInput::open(const std::string& path, const ListedFile& file, Input::Range range,
                      const ReadObserver& observer) {
  std::shared_ptr<File> opened;
  if (peeked_ && peeked_->path() == path) {
    peeked_->stop_recording();
    opened = peeked_;
  } else {
    opened = options_.files->open(path);
  }
  return decode(path, listed_source(std::move(opened), file, range, observer.on_read), range,
                read_size_, observer.reserve);
}

Input FileInput::peek(const std::string& path, const ListedFile& file) {
  if (file.is_stream && !(peeked_ && peeked_->path() == path)) {
    peeked_ = std::make_shared<RecordedPipe>(path, options_.files->open(path));
  }
  const std::shared_ptr<File> opened =
      file.is_stream ? peeked_ : std::shared_ptr<File>(options_.files->open(path));
  const auto stop_if_cancelled = [this](std::size_t /*count*/) { options_.stop_if_cancelled(); };
  return decode(path, listed_source(opened, file, Input::Range{}, stop_if_cancelled), {}, 4 * kib,
                nullptr);
}

std::unique_ptr<InputFormat> FileInput::make_format(const ReadRequest& request,
                                                    const std::string& path,
                                                    const ListedFile* sample) {
  if (request.bytes.kind == Kind::tuple) {
    throw UsageError(
        "this job reads pairs, so it must follow another in a chain, or be given Options::pairs");
  }
  std::optional<Input> input;
  Buffer storage;
  std::string suffix = suffix_of(path);
  if (registry_.decompressors.find(suffix) != nullptr) {
    suffix = suffix_of(std::string_view(path).substr(0, path.size() - suffix.size()));
  }
  if (sample != nullptr) {
    input.emplace(peek(path, *sample));
    input->peek(storage, head_size);  // Damage is for the task that reads the file to report.
  }
  const Probe probe{options_, request, suffix, input ? input->window().substr(0, head_size) : ""};
  reader_name_ = options_.reader;
  for (const auto& [name, entry] : registry_.readers.entries()) {
    if (options_.reader.empty() && entry.recognises && entry.recognises(probe)) reader_name_ = name;
  }
  if (reader_name_.empty())
    throw UsageError("no reader recognises " + path + "; choose one with --reader");
  const ReaderEntry& entry = registry_.readers.at(reader_name_);
  std::unique_ptr<InputFormat> format = entry.make({options_, request, input ? &*input : nullptr});

  taken_.reset();
  if (!probe.head.empty() || !options_.reader.empty()) {
    taken_.emplace();
    for (const Setting& setting : entry.settings) {
      if (!format->ignores(setting.name)) taken_->push_back(setting.name);
    }
  }
  return format;
}

bool FileInput::takes(std::string_view setting) const {
  return !taken_ || std::ranges::count(*taken_, setting) > 0;
}

std::string FileInput::why_not_cut(const InputFormat& format, const std::string& path,
                                   const ListedFile& file) {
  if (file.is_stream) return "it is a pipe";
  if (registry_.decompressors.find(suffix_of(path)) != nullptr) return "it is compressed";
  Buffer storage;
  return format.why_not_cut(peek(path, file).peek(storage, head_size));
}

std::size_t FileInput::working_bytes(const Listing& listing) const {
  std::size_t most = 0;
  std::string_view last;
  for (const ListedDirectory& directory : listing.directories) {
    for (const ListedFile& file : directory.files) {
      const std::string_view name = file.name;
      const std::string_view suffix = name.substr(std::min(name.rfind('.'), name.size()));
      if (suffix == std::exchange(last, suffix)) continue;
      if (const DecompressorEntry* decompressor = registry_.decompressors.find(suffix_of(name)))
        most = std::max(most, decompressor->working_bytes);
    }
  }
  return most;
}

Listing FileInput::list() {
  Listing listing = list_inputs(options_);
  for (const auto& [name, reader] : registry_.readers.entries()) {
    if (!reader.drop_companions) continue;
    tbb::parallel_for_each(listing.directories,
                           [&, &drop = reader.drop_companions](ListedDirectory& directory) {
                             drop(directory, *options_.files);
                           });
  }
  std::erase_if(listing.directories,
                [](const ListedDirectory& directory) { return directory.files.empty(); });
  // No default split, and no piece of a stateless mapper's task, is smaller than this.
  const std::size_t threads = std::max(options_.threads > 0 ? options_.threads : usable_cores(),
                                       options_.split == "directory" ? 1UL : 4UL);
  const std::uint64_t least_cut =
      std::clamp(listing.bytes() / (64 * threads), 256 * kib, 128 * mib);
  take_fingerprints(listing, *options_.files,
                    options_.split_size > 0 ? std::min(options_.split_size, least_cut) : least_cut);
  return listing;
}

}  // namespace sheaf
