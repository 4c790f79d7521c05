// The codecs whose own libraries do all the framing.

#include <lzma.h>
#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

#include <algorithm>
#include <utility>

#include "codec/codec.hpp"
#include "sheaf/error.hpp"

namespace sheaf::codec {
namespace {

class Unxz final : public Decompressor {
 public:
  ~Unxz() override { lzma_end(&stream_); }

  void reset() override {
    if (lzma_stream_decoder(&stream_, usual_window, LZMA_CONCATENATED) != LZMA_OK)
      throw std::bad_alloc();
  }

  bool step(std::string_view& in, std::span<char>& out) override {
    stream_.next_in = reinterpret_cast<const std::uint8_t*>(in.data());
    stream_.avail_in = in.size();
    stream_.next_out = reinterpret_cast<std::uint8_t*>(out.data());
    stream_.avail_out = out.size();
    const lzma_ret status = lzma_code(&stream_, in.empty() ? LZMA_FINISH : LZMA_RUN);
    in.remove_prefix(in.size() - stream_.avail_in);
    if (status == LZMA_FORMAT_ERROR) throw Malformed("its header is wrong");
    if (status == LZMA_MEMLIMIT_ERROR) {
      claim_window(lzma_memusage(&stream_));
      lzma_memlimit_set(&stream_, lzma_memusage(&stream_));
    } else if (status != LZMA_OK && status != LZMA_STREAM_END && status != LZMA_BUF_ERROR) {
      throw Malformed("it cannot be decoded, or its checksum is wrong");
    }
    out = out.last(stream_.avail_out);
    return status == LZMA_STREAM_END;
  }

 private:
  lzma_stream stream_{};
};

class Unzstd final : public Decompressor {
 public:
  void reset() override {
    if (!context_) throw std::bad_alloc();
    ZSTD_DCtx_reset(context_.get(), ZSTD_reset_session_only);
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, ZSTD_WINDOWLOG_MAX);
    is_at_header_ = true;
  }

  bool step(std::string_view& in, std::span<char>& out) override {
    if (ZSTD_frameHeader header{}; std::exchange(is_at_header_, false) &&
                                   ZSTD_getFrameHeader(&header, in.data(), in.size()) == 0 &&
                                   header.frameType == ZSTD_frame) {
      claim_window(std::min(header.windowSize, header.frameContentSize));
    }

    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t status = ZSTD_decompressStream(context_.get(), &to, &from);
    if (ZSTD_isError(status) != 0) throw Malformed(ZSTD_getErrorName(status));
    in.remove_prefix(from.pos);
    out = out.subspan(to.pos);
    return status == 0;
  }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  bool is_at_header_ = true;
};

class Zstd final : public Compressor {
 public:
  Zstd() {
    if (!context_) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
  }

  void compress(std::string_view bytes, Buffer& out) override {
    const std::size_t start = out.size();
    const std::size_t room = ZSTD_compressBound(bytes.size());
    const std::size_t size =
        ZSTD_compress2(context_.get(), out.extend(room), room, bytes.data(), bytes.size());
    if (ZSTD_isError(size) != 0) throw Error(std::string("zstd: ") + ZSTD_getErrorName(size));
    out.resize(start + size);
  }

 private:
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
};

}  // namespace

std::unique_ptr<Decompressor> xz_decompressor() { return std::make_unique<Unxz>(); }
std::unique_ptr<Decompressor> zstd_decompressor() { return std::make_unique<Unzstd>(); }

std::unique_ptr<Compressor> zstd_compressor() { return std::make_unique<Zstd>(); }

}  // namespace sheaf::codec
