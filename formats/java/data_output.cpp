#include "sheaf/java/data_output.hpp"

#include "detect/utf8.hpp"
#include "sheaf/error.hpp"

namespace sheaf::java {

void DataOutput::write_long_vlong(std::int64_t value) {
  const auto magnitude = static_cast<std::uint64_t>(value < 0 ? ~value : value);
  int size = (static_cast<int>(std::bit_width(magnitude)) + 7) / 8;
  write(static_cast<std::int8_t>((value < 0 ? -120 : -112) - size));
  while (size-- > 0) write(static_cast<std::uint8_t>(magnitude >> (8 * size)));
}

void DataOutput::write_utf(std::string_view text) {
  if (!is_utf8(text)) throw Error("writeUTF needs UTF-8, not " + excerpt(text));
  const auto write_surrogate = [&](std::uint32_t unit) {
    for (const std::uint32_t byte : {0xedU, 0x80U | (unit >> 6U & 0x3fU), 0x80U | (unit & 0x3fU)}) {
      write(static_cast<std::uint8_t>(byte));
    }
  };
  const std::size_t start = out_.size();
  write(std::uint16_t{0});
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto lead = static_cast<std::uint8_t>(text[at]);
    if (lead == 0) {
      write_bytes("\xc0\x80");
    } else if (lead < 0xf0) {
      write(lead);
    } else {
      std::uint32_t code = lead & 0x07U;
      for (int i = 0; i < 3; ++i)
        code = code << 6U | (static_cast<std::uint8_t>(text[++at]) & 0x3fU);
      write_surrogate(0xd800 + ((code - 0x10000) >> 10U));
      write_surrogate(0xdc00 + (code & 0x3ffU));
    }
  }
  const std::size_t size = out_.size() - start - sizeof(std::uint16_t);
  if (size > 0xffff)
    throw Error("writeUTF holds at most 65,535 bytes, not " + std::to_string(size));
  store_big_endian(out_.data() + start, static_cast<std::uint16_t>(size));
}

}  // namespace sheaf::java
