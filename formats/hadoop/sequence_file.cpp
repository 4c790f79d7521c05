#include "hadoop/sequence_file.hpp"

#include <unistd.h>
#include <algorithm>
#include <array>

#include <cerrno>

#include "codec/workspace.hpp"
#include "sheaf/java/data_output.hpp"

namespace sheaf::hadoop {
namespace {

// Hadoop's defaults.
constexpr std::uint64_t sync_interval = 102'400;
constexpr std::size_t block_size = 1'000'000;

std::string_view value_of_record(std::string_view bytes) {
  const std::size_t key_size = key_of_record(bytes).size();
  return bytes.substr(8 + key_size, load_big_endian<std::uint32_t>(bytes.data()) - key_size);
}

class BlockBuilder {
 public:
  BlockBuilder(const Header& header, codec::Workspace& workspace, Buffer& out)
      : sync_(header.sync()), workspace_(workspace), out_(out), parts_(workspace.inputs) {}

  bool is_empty() const { return count_ == 0; }
  bool is_full() const { return parts_[1].size() + parts_[3].size() >= block_size; }

  void add(std::string_view key, std::string_view value) {
    java::DataOutput(parts_[0]).write_vlong(std::ssize(key));
    parts_[1].append(key);
    java::DataOutput(parts_[2]).write_vlong(std::ssize(value));
    parts_[3].append(value);
    ++count_;
  }

  void close() {
    java::DataOutput out(out_);
    out.write_bytes(sync_);
    out.write_vlong(std::exchange(count_, 0));
    for (Buffer& part : parts_) {
      workspace_.output.clear();
      workspace_.compressor->compress(part.view(), workspace_.output);
      out.write_text(workspace_.output.view());
      part.clear();
    }
  }

 private:
  std::string sync_;
  codec::Workspace& workspace_;
  Buffer& out_;
  std::array<Buffer, 4>& parts_;  // Key sizes, keys, value sizes, values.
  std::int64_t count_ = 0;
};

}  // namespace

Header new_header() {
  Header header;
  header.marker.resize(marker_size);
  if (::getentropy(header.marker.data(), marker_size) != 0)
    throw SystemError("make", "a sync marker", errno);
  return header;
}

std::vector<std::string> compress_records(const Header& header, Chunk& chunk,
                                          std::vector<std::size_t>& starts) {
  std::vector<std::string> first_keys;
  if (header.compression == Compression::none) return first_keys;
  Buffer& out = chunk.scratch;
  out.clear();
  const std::string_view records = chunk.bytes.view();
  codec::Workspace& workspace = codec::Workspace::of(chunk, *header.codec);
  if (header.compression == Compression::record) {
    for (std::size_t& start : starts) {
      const std::string_view record = records.substr(std::exchange(start, out.size()));
      append_record(
          out, [&] { out.append(key_of_record(record)); },
          [&] { workspace.compressor->compress(value_of_record(record), out); });
    }
  } else {
    BlockBuilder block(header, workspace, out);
    for (const std::size_t start : std::exchange(starts, {})) {
      const std::string_view record = records.substr(start);
      if (block.is_empty()) {
        starts.push_back(out.size());
        first_keys.emplace_back(key_of_record(record));
      }
      block.add(key_of_record(record), value_of_record(record));
      if (block.is_full()) block.close();
    }
    if (!block.is_empty()) block.close();
  }
  chunk.bytes.swap(out);
  return first_keys;
}

SequenceFile::SequenceFile(std::unique_ptr<OutputFile> file, const Header& header)
    : file_(std::move(file)),
      sync_(header.sync()),
      needs_syncs_(header.compression != Compression::block) {
  file_->append(header.bytes());
}

void SequenceFile::append(std::string_view bytes, std::span<const std::size_t> starts,
                          std::size_t first, std::size_t step,
                          const std::function<void(std::size_t, std::uint64_t)>& on_start) {
  std::vector<std::string_view> pieces;
  std::uint64_t shift = file_->size();  // From a place in `bytes` to its place in the file.
  std::size_t taken = 0;
  for (std::size_t from = 0;;) {
    const auto is_before_sync = [&](std::size_t start) {
      return !needs_syncs_ || shift + start < last_sync_end_ + sync_interval;
    };
    const auto due = static_cast<std::size_t>(
        std::ranges::partition_point(starts.subspan(from), is_before_sync) - starts.begin());
    for (; on_start && first <= due && first < starts.size(); first += step)
      on_start(first, shift + starts[first]);
    if (due == starts.size()) break;
    pieces.push_back(bytes.substr(taken, starts[due] - taken));
    pieces.emplace_back(sync_);
    taken = starts[due];
    shift += sync_size;
    last_sync_end_ = shift + taken;
    from = due;
  }
  pieces.push_back(bytes.substr(taken));
  file_->append(pieces);
}

}  // namespace sheaf::hadoop
