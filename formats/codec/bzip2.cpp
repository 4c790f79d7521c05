#include <bzlib.h>

#include <algorithm>
#include <bit>

#include "codec/codec.hpp"
#include "sheaf/error.hpp"

namespace sheaf::codec {
namespace {

class Bunzip2 final : public Decompressor {
 public:
  ~Bunzip2() override { BZ2_bzDecompressEnd(&stream_); }

  void reset() override {
    BZ2_bzDecompressEnd(&stream_);
    if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }

  bool step(std::string_view& in, std::span<char>& out) override {
    stream_.next_in = const_cast<char*>(in.data());
    stream_.avail_in = static_cast<unsigned>(std::min(in.size(), gib));
    stream_.next_out = out.data();
    stream_.avail_out = static_cast<unsigned>(std::min(out.size(), gib));
    const int status = BZ2_bzDecompress(&stream_);
    in = {stream_.next_in, in.data() + in.size()};
    if (status == BZ_DATA_ERROR_MAGIC) throw Malformed("its header is wrong");
    if (status < 0) throw Malformed("it cannot be decoded, or its checksum is wrong");
    out = {stream_.next_out, out.data() + out.size()};
    return status == BZ_STREAM_END;
  }

 private:
  bz_stream stream_{};
};

class Bzip2 final : public Compressor {
 public:
  void compress(std::string_view bytes, Buffer& out) override {
    constexpr int block_size = 9;  // Hadoop reads a split only of a file that starts with BZh9.
    const std::size_t start = out.size();
    auto size = static_cast<unsigned>(bytes.size() + bytes.size() / 100 + 600);
    char* const to = out.extend(size);
    char* const from = bytes.empty() ? to : const_cast<char*>(bytes.data());
    if (BZ2_bzBuffToBuffCompress(to, &size, from, static_cast<unsigned>(bytes.size()), block_size,
                                 0, 0) != BZ_OK) {
      throw std::bad_alloc();
    }
    out.resize(start + size);
  }

  /// Streams of one block each, every one after its size.
  void compress_stretch(std::string_view bytes, Buffer& out) override {
    // A block holds 899,981 bytes, counted after a step that can make five of four.
    constexpr std::size_t one_block = 719'000;
    for (std::size_t at = 0; at < bytes.size(); at += one_block) {
      const std::size_t start = out.size();
      out.extend(sizeof(std::size_t));
      compress(bytes.substr(at, one_block), out);
      store(out.data() + start, out.size() - start - sizeof(std::size_t));
    }
  }
};

/// A stream is a header, blocks, and an end mark with a checksum of the blocks' checksums. Nothing
/// after the header is aligned to bytes.
class Bzip2Joiner final : public Joiner {
 public:
  std::string_view start() const override { return header; }

  std::string_view add(std::string_view stretch) override {
    joined_.clear();
    while (!stretch.empty()) {
      const std::string_view stream =
          stretch.substr(sizeof(std::size_t), load<std::size_t>(stretch.data()));
      stretch.remove_prefix(sizeof(std::size_t) + stream.size());
      add_block(stream.substr(header.size()));
    }
    return joined_.view();
  }

  void finish(Buffer& out) override {
    joined_.clear();
    put(end_mark, mark_bits);  // NOLINT(*-suspicious-call-argument)
    put(checksum_, 32);
    put(0, 7);
    out.append(joined_.view());
  }

 private:
  static constexpr std::string_view header = "BZh9";
  static constexpr std::uint64_t end_mark = 0x177245385090;
  static constexpr unsigned mark_bits = 48;
  static constexpr unsigned end_bits = mark_bits + 32;

  /// `bytes` go on to the end of the block's own stream.
  void add_block(std::string_view bytes) {
    const auto checksum = load_big_endian<std::uint32_t>(bytes.data() + mark_bits / 8);
    checksum_ = std::rotl(checksum_, 1) ^ checksum;

    const Uint128 tail = Uint128{load_big_endian<std::uint64_t>(bytes.end() - 16)} << 64U |
                         load_big_endian<std::uint64_t>(bytes.end() - 8);
    const Uint128 end = Uint128{end_mark} << 32U | checksum;
    unsigned padding = 0;
    while (padding < 7 && (tail >> padding) % (Uint128{1} << end_bits) != end) ++padding;

    const std::size_t bits = 8 * bytes.size() - end_bits - padding;
    for (const char byte : bytes.substr(0, bits / 8)) put(static_cast<std::uint8_t>(byte), 8);
    put(static_cast<std::uint8_t>(bytes[bits / 8]) >> (8 - bits % 8), bits % 8);
  }

  void put(std::uint64_t bits, std::size_t count) {
    pending_ = pending_ << count | bits;
    for (pending_count_ += count; pending_count_ >= 8; pending_count_ -= 8)
      joined_.push_back(static_cast<char>(pending_ >> (pending_count_ - 8)));
  }

  Buffer joined_;
  std::uint64_t pending_ = 0;
  std::size_t pending_count_ = 0;
  std::uint32_t checksum_ = 0;
};

}  // namespace

std::unique_ptr<Decompressor> bzip2_decompressor() { return std::make_unique<Bunzip2>(); }
std::unique_ptr<Compressor> bzip2_compressor() { return std::make_unique<Bzip2>(); }
std::unique_ptr<Joiner> bzip2_joiner() { return std::make_unique<Bzip2Joiner>(); }

}  // namespace sheaf::codec
