#pragma once

#include <memory>
#include <optional>

#include "hadoop/header.hpp"
#include "sheaf/java/data_input.hpp"

namespace sheaf::hadoop {

/// A key and a value as their Writables wrote them, decompressed.
struct RawPair {
  std::string_view key;
  std::string_view value;
  /// Of the record, or of the sync that opens its block.
  std::uint64_t offset = 0;
  /// Whether a sync stands just before the record.
  bool follows_sync = false;
};

/// Reads the pairs of a SequenceFile. As in Hadoop, a range owns the pairs whose last sync, or the
/// header's end, lies in [begin, end). Every function throws DataError.
class PairReader {
 public:
  /// Reads the header. `input` must outlive it.
  explicit PairReader(Input& input);

  const Header& header() const { return header_; }

  /// Reads on, into `storage`. False at the end.
  bool load(Buffer& storage);
  /// The next pair of those loaded. It points into that storage, except for the value of a file
  /// compressed by record, which lasts until the next call.
  bool next(RawPair& pair);
  /// Both together.
  bool read(Buffer& storage, RawPair& pair) {
    while (!next(pair)) {
      if (!load(storage)) return false;
    }
    return true;
  }

  /// Goes to a record or sync that an index names.
  void seek(std::uint64_t offset);
  /// After damage: goes to the next sync and returns its offset.
  std::optional<std::uint64_t> resume();

 private:
  struct Block {
    java::DataInput key_sizes{{}};
    java::DataInput keys{{}};
    java::DataInput value_sizes{{}};
    java::DataInput values{{}};
    std::size_t left = 0;
    bool is_fresh = true;
  };

  bool next_record(RawPair& pair);
  bool next_in_block(RawPair& pair);
  bool take_sync();
  bool wait_for(std::uint64_t size);
  void load_block(Buffer& storage);
  void decode_block(java::DataInput& in, Buffer& storage);
  bool find_sync(std::uint64_t limit);
  void settle() { input_.consume(std::exchange(unsettled_, 0)); }
  [[noreturn]] void fail(std::string_view cause) const { input_.fail(input_.offset(), cause); }

  Input& input_;
  Buffer own_storage_;  // For the bytes that pairs do not point into.
  Header header_;
  std::string sync_;
  std::unique_ptr<codec::Decompressor> decompressor_;
  bool ended_ = false;
  bool follows_sync_ = false;
  std::size_t wanted_ = 1;
  bool loaded_ = false;
  // What is being handed out is consumed only later, so that resume() can search within it.
  std::size_t unsettled_ = 0;
  Block block_;
  Buffer value_;
};

}  // namespace sheaf::hadoop
