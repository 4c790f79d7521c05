// ISA-L is the quickest at inflating a stream, and libdeflate at deflating a buffer.

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>

#include <algorithm>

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

 private:
  // The lowest whose sizes are those of zlib's level 6, which is Hadoop's default.
  static constexpr int level = 5;

  Wrapper wrapper_;
  std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor_{
      libdeflate_alloc_compressor(level), libdeflate_free_compressor};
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

}  // namespace sheaf::codec
