#pragma once

#include <functional>
#include <memory>
#include <span>

#include "hadoop/header.hpp"
#include "sheaf/writer.hpp"

namespace sheaf::hadoop {

/// A header with a new, random marker.
Header new_header();

/// Appends an uncompressed record, whose two Writables the callbacks append.
template <class AppendKey, class AppendValue>
void append_record(Buffer& out, AppendKey append_key, AppendValue append_value) {
  const std::size_t start = out.size();
  out.extend(8);
  append_key();
  const std::size_t key_size = out.size() - start - 8;
  append_value();
  store_big_endian(out.data() + start, static_cast<std::int32_t>(out.size() - start - 8));
  store_big_endian(out.data() + start + 4, static_cast<std::int32_t>(key_size));
}

/// The key of the record at the front of `bytes`.
inline std::string_view key_of_record(std::string_view bytes) {
  return bytes.substr(8, load_big_endian<std::uint32_t>(bytes.data() + 4));
}

/// Compresses records in the way that the header says. `starts` says where each record is, and
/// afterwards where each record or block is. Returns the first key of each block.
std::vector<std::string> compress_records(const Header& header, Chunk& chunk,
                                          std::vector<std::size_t>& starts);

/// One SequenceFile being written. It puts syncs between records where Hadoop would.
class SequenceFile {
 public:
  SequenceFile(std::unique_ptr<OutputFile> file, const Header& header);

  /// Appends whole records or blocks. `on_start(i, offset)` hears where every `step`th of them
  /// from `first` on lands, before any sync.
  void append(std::string_view bytes, std::span<const std::size_t> starts, std::size_t first = 0,
              std::size_t step = 1,
              const std::function<void(std::size_t, std::uint64_t)>& on_start = {});
  void close() { file_->close(); }

 private:
  std::unique_ptr<OutputFile> file_;
  std::string sync_;
  bool needs_syncs_;
  std::uint64_t last_sync_end_ = 0;
};

}  // namespace sheaf::hadoop
