// Snappy and LZ4 in Hadoop's framing. A group is its decoded size, then blocks, each after its own
// size, until that is reached. Sizes are big-endian ints.

#include <lz4.h>
#include <lz4frame.h>
#include <snappy.h>

#include <algorithm>
#include <optional>

#include "codec/codec.hpp"
#include "sheaf/error.hpp"

namespace sheaf::codec {
namespace {

struct BlockCodec {
  /// The most that Hadoop's default buffer takes in one block.
  std::size_t block_size;
  std::size_t (*bound)(std::size_t size);
  std::size_t (*compress)(std::string_view bytes, std::span<char> room);
  std::optional<std::size_t> (*decompress)(std::string_view block, std::span<char> room);
};

constexpr BlockCodec snappy_blocks{
    218'422, snappy::MaxCompressedLength,
    [](std::string_view bytes, std::span<char> room) {
      std::size_t size = 0;
      snappy::RawCompress(bytes.data(), bytes.size(), room.data(), &size);
      return size;
    },
    [](std::string_view block, std::span<char> room) -> std::optional<std::size_t> {
      std::size_t size = 0;
      if (!snappy::GetUncompressedLength(block.data(), block.size(), &size) || size > room.size() ||
          !snappy::RawUncompress(block.data(), block.size(), room.data())) {
        return std::nullopt;
      }
      return size;
    }};

constexpr BlockCodec lz4_blocks{
    261'100,
    [](std::size_t size) {
      return static_cast<std::size_t>(LZ4_compressBound(static_cast<int>(size)));
    },
    [](std::string_view bytes, std::span<char> room) {
      return static_cast<std::size_t>(LZ4_compress_default(bytes.data(), room.data(),
                                                           static_cast<int>(bytes.size()),
                                                           static_cast<int>(room.size())));
    },
    [](std::string_view block, std::span<char> room) -> std::optional<std::size_t> {
      const int size = LZ4_decompress_safe(
          block.data(), room.data(), static_cast<int>(block.size()), static_cast<int>(room.size()));
      if (size < 0) return std::nullopt;
      return static_cast<std::size_t>(size);
    }};

class BlockCompressor final : public Compressor {
 public:
  explicit BlockCompressor(const BlockCodec& codec) : codec_(codec) {}

  void compress(std::string_view bytes, Buffer& out) override {
    if (bytes.empty()) out.append_big_endian(std::int32_t{0});
    while (!bytes.empty()) {
      const std::string_view block = bytes.substr(0, codec_.block_size);
      bytes.remove_prefix(block.size());
      out.append_big_endian(static_cast<std::int32_t>(block.size()));
      const std::size_t start = out.size() + sizeof(std::int32_t);
      const std::size_t room = codec_.bound(block.size());
      char* const to = out.extend(sizeof(std::int32_t) + room);
      const std::size_t size = codec_.compress(block, {to + sizeof(std::int32_t), room});
      store_big_endian(to, static_cast<std::int32_t>(size));
      out.resize(start + size);
    }
  }

 private:
  const BlockCodec& codec_;
};

/// Takes each group for a stream.
class BlockDecompressor final : public Decompressor {
 public:
  enum class Framing : std::uint8_t {
    hadoop,
    legacy_lz4,  // Blocks of up to 8 MiB, each after its little-endian size. Each is a group.
  };

  explicit BlockDecompressor(const BlockCodec& codec, Framing framing = Framing::hadoop)
      : codec_(codec), is_legacy_(framing == Framing::legacy_lz4) {}

  void reset() override {
    group_left_.reset();
    block_size_.reset();
    gathered_.clear();
    waiting_ = {};
  }

  bool step(std::string_view& in, std::span<char>& out) override {
    if (!group_left_) group_left_ = is_legacy_ ? 8 * mib : take_size(in);
    if (!group_left_) return false;
    if (waiting_.empty() && *group_left_ > 0) {
      if (const std::optional<std::string_view> block = take_block(in))
        decode(*block, *group_left_, out);
    }
    const std::size_t count = waiting_.copy(out.data(), out.size());
    waiting_.remove_prefix(count);
    out = out.subspan(count);
    return *group_left_ == 0 && waiting_.empty();
  }

 private:
  /// Hadoop's buffer is 256 KiB unless it is configured otherwise.
  static constexpr std::size_t max_block = 64 * mib;

  std::optional<std::size_t> take_size(std::string_view& in) const {
    if (in.size() < sizeof(std::uint32_t)) return std::nullopt;
    const std::size_t size =
        is_legacy_ ? load<std::uint32_t>(in.data()) : load_big_endian<std::uint32_t>(in.data());
    in.remove_prefix(sizeof(std::uint32_t));
    return size;
  }

  std::optional<std::string_view> take_block(std::string_view& in) {
    if (!block_size_) {
      block_size_ = take_size(in);
      gathered_.clear();
    }
    if (!block_size_) return std::nullopt;
    if (*block_size_ > max_block)
      throw Malformed("it is not in Hadoop's framing, or a block's size is wrong");
    std::string_view block = in.substr(0, *block_size_ - gathered_.size());
    in.remove_prefix(block.size());
    if (block.size() < *block_size_) {
      gathered_.append(block);
      block = gathered_.view();
    }
    if (block.size() < *block_size_) return std::nullopt;
    block_size_.reset();
    return block;
  }

  void decode(std::string_view block, std::size_t& group_left, std::span<char>& out) {
    const std::size_t most = std::min(group_left, max_block);
    const bool in_place = out.size() >= most;
    decoded_.clear();
    const std::optional<std::size_t> size =
        codec_.decompress(block, {in_place ? out.data() : decoded_.extend(most), most});
    if (!size) throw Malformed("a block cannot be decoded");
    group_left = is_legacy_ ? 0 : group_left - *size;
    if (in_place) {
      out = out.subspan(*size);
    } else {
      waiting_ = decoded_.view().substr(0, *size);
    }
  }

  const BlockCodec& codec_;
  bool is_legacy_;
  std::optional<std::size_t> group_left_;
  std::optional<std::size_t> block_size_;
  Buffer gathered_;  // A block that arrives in several steps.
  Buffer decoded_;
  std::string_view waiting_;  // In decoded_, for which `out` had no room.
};

/// Hadoop and the lz4 tool use one suffix for different framings; a magic number tells them apart.
class Lz4Decompressor final : public Decompressor {
 public:
  ~Lz4Decompressor() override { LZ4F_freeDecompressionContext(frame_); }

  void reset() override {
    is_frame_.reset();
    groups_.reset();
    legacy_blocks_.reset();
  }

  bool step(std::string_view& in, std::span<char>& out) override {
    if (!is_frame_) {
      const std::uint32_t magic = in.size() < sizeof magic ? 0 : load<std::uint32_t>(in.data());
      is_frame_ = magic == frame_magic || magic / 16 == skippable_magic / 16;
      is_legacy_ = magic == legacy_magic || (is_legacy_ && !*is_frame_);
      if (magic == legacy_magic) {
        in.remove_prefix(sizeof magic);
        return true;
      }
    }
    if (!*is_frame_) return (is_legacy_ ? legacy_blocks_ : groups_).step(in, out);
    if (frame_ == nullptr &&
        LZ4F_isError(LZ4F_createDecompressionContext(&frame_, LZ4F_VERSION)) != 0) {
      throw std::bad_alloc();
    }
    std::size_t taken = in.size();
    std::size_t made = out.size();
    const std::size_t status =
        LZ4F_decompress(frame_, out.data(), &made, in.data(), &taken, nullptr);
    if (LZ4F_isError(status) != 0) throw Malformed(LZ4F_getErrorName(status));
    in.remove_prefix(taken);
    out = out.subspan(made);
    return status == 0;
  }

 private:
  static constexpr std::uint32_t frame_magic = 0x184d2204;
  static constexpr std::uint32_t skippable_magic = 0x184d2a50;
  static constexpr std::uint32_t legacy_magic = 0x184c2102;

  std::optional<bool> is_frame_;
  bool is_legacy_ = false;  // Until the next magic number.
  BlockDecompressor legacy_blocks_{lz4_blocks, BlockDecompressor::Framing::legacy_lz4};
  BlockDecompressor groups_{lz4_blocks};
  LZ4F_dctx* frame_ = nullptr;
};

}  // namespace

std::unique_ptr<Decompressor> snappy_decompressor() {
  return std::make_unique<BlockDecompressor>(snappy_blocks);
}
std::unique_ptr<Decompressor> lz4_decompressor() { return std::make_unique<Lz4Decompressor>(); }
std::unique_ptr<Compressor> snappy_compressor() {
  return std::make_unique<BlockCompressor>(snappy_blocks);
}
std::unique_ptr<Compressor> lz4_compressor() {
  return std::make_unique<BlockCompressor>(lz4_blocks);
}

}  // namespace sheaf::codec
