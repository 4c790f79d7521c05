// ISA-L is the quickest at inflating a stream, and libdeflate at deflating a buffer.

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>

#include "codec/codec.hpp"
#include "sheaf/error.hpp"

namespace sheaf::codec {
namespace {

enum class Wrapper : std::uint8_t { zlib, gzip };

class Inflate final : public Decompressor {
 public:
  explicit Inflate(Wrapper wrapper) : wrapper_(wrapper) {}  // NOLINT(*-member-init): reset() does

  void reset() override {
    isal_inflate_init(&state_);
    state_.crc_flag = wrapper_ == Wrapper::gzip ? ISAL_GZIP : ISAL_ZLIB;
  }

  bool step(std::string_view& in, std::span<char>& out) override {
    state_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(in.data()));
    state_.avail_in = static_cast<std::uint32_t>(std::min(in.size(), gib));
    state_.next_out = reinterpret_cast<std::uint8_t*>(out.data());
    state_.avail_out = static_cast<std::uint32_t>(std::min(out.size(), gib));
    const int status = isal_inflate(&state_);
    const bool ended = state_.block_state == ISAL_BLOCK_FINISH;
    // Whole bytes that are left in the bit buffer belong to the next stream.
    const char* next =
        reinterpret_cast<const char*>(state_.next_in) - (ended ? state_.read_in_length / 8 : 0);
    in = {next, in.data() + in.size()};
    if (status == ISAL_INCORRECT_CHECKSUM) throw Malformed("its checksum is wrong");
    if (status == ISAL_INVALID_WRAPPER || status == ISAL_UNSUPPORTED_METHOD)
      throw Malformed("its header is wrong");
    if (status != ISAL_DECOMP_OK) throw Malformed("it cannot be decoded");
    out = {reinterpret_cast<char*>(state_.next_out), out.data() + out.size()};
    return ended;
  }

 private:
  Wrapper wrapper_;
  inflate_state state_;
};

/// The checksum and the size of what a stretch holds, which follow it.
constexpr std::size_t stretch_trailer = sizeof(std::uint32_t) + sizeof(std::uint64_t);

struct LastBlock {
  std::size_t first_bit = 0;
  std::size_t end_bit = 0;
};

/// libdeflate does not tell where its blocks are, but zlib can stop at each.
LastBlock find_last_block(std::string_view deflated, Buffer& scratch) {
  constexpr int raw_window = -15;
  constexpr unsigned unused_bits = 63;
  constexpr unsigned is_last = 64;
  constexpr unsigned is_between = 128;

  z_stream stream{};
  if (inflateInit2(&stream, raw_window) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> owner(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<const Bytef*>(deflated.data());
  stream.avail_in = static_cast<uInt>(deflated.size());
  scratch.resize(256 * kib);

  for (LastBlock block;;) {
    stream.next_out = reinterpret_cast<Bytef*>(scratch.data());
    stream.avail_out = static_cast<uInt>(scratch.size());
    if (inflate(&stream, Z_BLOCK) != Z_OK) throw Error("zlib cannot read what libdeflate wrote");
    const auto state = static_cast<unsigned>(stream.data_type);
    if ((state & is_between) == 0) continue;
    block = {block.end_bit, 8 * stream.total_in - (state & unused_bits)};
    if ((state & is_last) != 0) return block;
  }
}

class Deflate final : public Compressor {
 public:
  explicit Deflate(Wrapper wrapper) : wrapper_(wrapper) {
    if (!compressor_) throw std::bad_alloc();
  }

  void compress(std::string_view bytes, Buffer& out) override {
    const std::size_t start = out.size();
    const std::size_t room = libdeflate_gzip_compress_bound(compressor_.get(), bytes.size());
    const auto deflate =
        wrapper_ == Wrapper::gzip ? libdeflate_gzip_compress : libdeflate_zlib_compress;
    out.resize(start +
               deflate(compressor_.get(), bytes.data(), bytes.size(), out.extend(room), room));
  }

  /// Blocks of which none is marked as the last, ended on a byte boundary by an empty one.
  void compress_stretch(std::string_view bytes, Buffer& out) override {
    const std::size_t start = out.size();
    const std::size_t room = libdeflate_deflate_compress_bound(compressor_.get(), bytes.size());
    out.resize(start + libdeflate_deflate_compress(compressor_.get(), bytes.data(), bytes.size(),
                                                   out.extend(room), room));

    const LastBlock last = find_last_block(out.view().substr(start), scratch_);
    char& header = out.data()[start + last.first_bit / 8];
    header = static_cast<char>(static_cast<unsigned char>(header) ^ (1U << last.first_bit % 8));
    constexpr std::size_t header_bits = 3;  // All zero, as the padding is.
    if (last.end_bit + header_bits > 8 * (out.size() - start)) out.push_back(0);
    out.append_big_endian(std::uint32_t{0xffff});

    out.append_big_endian(wrapper_ == Wrapper::gzip
                              ? libdeflate_crc32(0, bytes.data(), bytes.size())
                              : libdeflate_adler32(1, bytes.data(), bytes.size()));
    out.append_big_endian(bytes.size());
  }

 private:
  // The lowest whose sizes are those of zlib's level 6, which is Hadoop's default.
  static constexpr int level = 5;

  Wrapper wrapper_;
  std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor_{
      libdeflate_alloc_compressor(level), libdeflate_free_compressor};
  Buffer scratch_;
};

class DeflateJoiner final : public Joiner {
 public:
  explicit DeflateJoiner(Wrapper wrapper)
      : is_gzip_(wrapper == Wrapper::gzip), checksum_(is_gzip_ ? 0 : 1) {}

  std::string_view start() const override {
    using namespace std::string_view_literals;
    return is_gzip_ ? "\x1f\x8b\x08\0\0\0\0\0\0\xff"sv : "\x78\x9c"sv;
  }

  std::string_view add(std::string_view stretch) override {
    stretch.remove_suffix(stretch_trailer);
    const auto size = load_big_endian<std::uint64_t>(stretch.end() + sizeof(std::uint32_t));
    checksum_ = (is_gzip_ ? crc32_combine : adler32_combine)(
        checksum_, load_big_endian<std::uint32_t>(stretch.end()), static_cast<z_off_t>(size));
    size_ += size;
    return stretch;
  }

  void finish(Buffer& out) override {
    constexpr std::uint16_t empty_last_block = 0x0300;
    out.append_big_endian(empty_last_block);
    const auto checksum = static_cast<std::uint32_t>(checksum_);
    if (is_gzip_) {
      store(out.extend(8), std::array{checksum, static_cast<std::uint32_t>(size_)});
    } else {
      out.append_big_endian(checksum);
    }
  }

 private:
  bool is_gzip_;
  uLong checksum_;
  std::uint64_t size_ = 0;
};

}  // namespace

std::unique_ptr<Decompressor> zlib_decompressor() {
  return std::make_unique<Inflate>(Wrapper::zlib);
}
std::unique_ptr<Decompressor> gzip_decompressor() {
  return std::make_unique<Inflate>(Wrapper::gzip);
}
std::unique_ptr<Compressor> zlib_compressor() { return std::make_unique<Deflate>(Wrapper::zlib); }
std::unique_ptr<Compressor> gzip_compressor() { return std::make_unique<Deflate>(Wrapper::gzip); }
std::unique_ptr<Joiner> zlib_joiner() { return std::make_unique<DeflateJoiner>(Wrapper::zlib); }
std::unique_ptr<Joiner> gzip_joiner() { return std::make_unique<DeflateJoiner>(Wrapper::gzip); }

}  // namespace sheaf::codec
