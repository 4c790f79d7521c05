#include "text/line_writer.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include "codec/workshop.hpp"
#include "sheaf/error.hpp"

namespace sheaf {
namespace {

/// Readers of the other codecs go on from one stream to the next, but most zlib readers stop. So
/// there each chunk is a stretch of one stream, which the part opens and closes.
struct ZlibStretch {
  uLong checksum;
  std::size_t size;
};

bool is_zlib(const codec::Codec* codec) { return codec != nullptr && codec->name == "zlib"; }

ZlibStretch deflate_stretch(std::string_view bytes, Buffer& out) {
  constexpr int raw_window = -15;
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, raw_window, 8, Z_DEFAULT_STRATEGY) !=
      Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, decltype(&deflateEnd)> owner(&stream, deflateEnd);
  const auto* from = reinterpret_cast<const Bytef*>(bytes.data());
  stream.next_in = from;
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.avail_out = static_cast<uInt>(deflateBound(&stream, bytes.size()) + 16);
  stream.next_out = reinterpret_cast<Bytef*>(out.extend(stream.avail_out));
  deflate(&stream, Z_SYNC_FLUSH);
  out.resize(out.size() - stream.avail_out);
  return {adler32_z(1, from, bytes.size()), bytes.size()};
}

class TextPart final : public Part {
 public:
  TextPart(std::unique_ptr<OutputFile> file, const codec::Codec* codec)
      : file_(std::move(file)), codec_(codec) {
    if (is_zlib(codec_)) file_->append("\x78\x9c");
  }

  void append(const Chunk& chunk) override {
    file_->append(chunk.bytes.view());
    if (const auto* stretch = std::any_cast<ZlibStretch>(&chunk.notes)) {
      checksum_ =
          adler32_combine(checksum_, stretch->checksum, static_cast<z_off_t>(stretch->size));
    }
  }

  void finish() override {
    Buffer end;
    if (is_zlib(codec_)) {
      constexpr std::uint16_t empty_last_block = 0x0300;
      end.append_big_endian(empty_last_block);
      end.append_big_endian(static_cast<std::uint32_t>(checksum_));
    } else if (codec_ != nullptr && file_->size() == 0) {
      codec_->compressor()->compress("", end);
    }
    file_->append(end.view());
    file_->close();
  }

 private:
  std::unique_ptr<OutputFile> file_;
  const codec::Codec* codec_;
  uLong checksum_ = 1;
};

}  // namespace

LineWriter::LineWriter(const WriterSetup& setup)
    : key_(setup.key_only_orders ? Type{} : setup.key),
      value_(setup.value),
      codec_(setup.options.compress.empty() ? nullptr : &codec::named(setup.options.compress)) {
  const Options& options = setup.options;
  if (!options.value_class.empty() || !options.compress_mode.empty() || !options.metadata.empty()) {
    throw UsageError(
        "--value-class, --compress-mode and --metadata go with --writer sequencefile or mapfile");
  }
}

void LineWriter::seal(Chunk& chunk) const {
  if (codec_ == nullptr) return;
  chunk.scratch.clear();
  if (is_zlib(codec_)) {
    chunk.notes = deflate_stretch(chunk.bytes.view(), chunk.scratch);
  } else {
    codec::Workshop::of(chunk, *codec_).compressor->compress(chunk.bytes.view(), chunk.scratch);
  }
  chunk.bytes.swap(chunk.scratch);
}

std::unique_ptr<Part> LineWriter::open(Output& output, const std::string& name) const {
  auto part = std::make_unique<TextPart>(
      output.create(codec_ != nullptr ? name + std::string(codec_->suffix) : name), codec_);
  Chunk first;
  first.bytes.assign(heading());
  if (!first.bytes.empty()) {
    seal(first);
    part->append(first);
  }
  return part;
}

}  // namespace sheaf
