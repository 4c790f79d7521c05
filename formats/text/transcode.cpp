#include "text/transcode.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <array>
#include <cerrno>

#include "sheaf/error.hpp"

namespace sheaf {
namespace {

class Transcoding final : public ByteSource {
 public:
  Transcoding(std::string encoding, std::unique_ptr<ByteSource> source)
      : encoding_(std::move(encoding)),
        source_(std::move(source)),
        iconv_(::iconv_open("UTF-8", encoding_.c_str())) {
    if (std::bit_cast<std::intptr_t>(iconv_) == -1) {
      throw UsageError("there is no encoding " + excerpt(encoding_) + "; `iconv -l` lists them");
    }
  }
  Transcoding(const Transcoding&) = delete;
  Transcoding& operator=(const Transcoding&) = delete;
  ~Transcoding() override { ::iconv_close(iconv_); }

  std::size_t read(std::span<char> into) override {
    while (converted_.empty() && !ended_) convert_more();
    const std::size_t count = converted_.copy(into.data(), into.size());
    converted_.remove_prefix(count);
    return count;
  }

  bool has_grown() override { return source_->has_grown(); }
  std::uint64_t expansion() const override { return source_->expansion(); }

 private:
  void convert_more() {
    const std::size_t arrived =
        held_ < in_.size() ? source_->read(std::span(in_).subspan(held_)) : 0;
    held_ += arrived;
    ended_ = held_ == 0;
    char* from = in_.data();
    char* to = out_.data();
    std::size_t room = out_.size();
    // With no input, iconv gives up any character that it was holding back.
    const bool stopped = ::iconv(iconv_, ended_ ? nullptr : &from, &held_, &to, &room) ==
                         static_cast<std::size_t>(-1);
    const bool ends_in_half = stopped && errno == EINVAL && arrived == 0;
    // The writer of a file that is growing has yet to finish the character.
    const bool is_invalid = (stopped && errno == EILSEQ) || (ends_in_half && !has_grown());
    ended_ |= ends_in_half && !is_invalid;
    converted_ = {out_.data(), to};
    offset_ += static_cast<std::size_t>(from - in_.data());
    if (is_invalid && converted_.empty()) {
      throw Malformed(fmt::format("byte {} of the text is not valid {}", offset_, encoding_));
    }
    std::memmove(in_.data(), from, held_);
  }

  std::string encoding_;
  std::unique_ptr<ByteSource> source_;
  iconv_t iconv_;
  std::array<char, 16 * kib> in_{};
  std::array<char, 64 * kib> out_{};
  std::size_t held_ = 0;
  std::uint64_t offset_ = 0;
  std::string_view converted_;
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<ByteSource> transcoding(const std::string& encoding,
                                        std::unique_ptr<ByteSource> source) {
  return std::make_unique<Transcoding>(encoding, std::move(source));
}

}  // namespace sheaf
