#include "sheaf/encoding.hpp"

#include "sheaf/error.hpp"

namespace sheaf {
namespace {

constexpr std::uint8_t end_of_string = 0x01;
constexpr std::uint8_t escaped_zero = 0xff;

}  // namespace

void Decoder::fail() { throw Malformed("the bytes end inside a value"); }

std::string Decoder::take_string() {
  std::string bytes;
  const char zero = inverted_ ? '\xff' : '\0';
  while (true) {
    const std::size_t size = rest_.find(zero);
    if (size == std::string_view::npos) fail();
    bytes.append(rest_.substr(0, size));
    rest_.remove_prefix(size + 1);
    if (take<std::uint8_t>() == end_of_string) break;
    bytes.push_back(zero);
  }
  if (inverted_) {
    for (char& byte : bytes) byte = static_cast<char>(~byte);
  }
  return bytes;
}

void put_string(Buffer& out, std::string_view bytes) {
  for (std::size_t zero = 0; (zero = bytes.find('\0')) != std::string_view::npos;) {
    out.append(bytes.substr(0, zero));
    out.append_big_endian(std::uint16_t{escaped_zero});
    bytes.remove_prefix(zero + 1);
  }
  out.append(bytes);
  out.append_big_endian(std::uint16_t{end_of_string});
}

void invert_from(Buffer& out, std::size_t start) {
  for (char& byte : std::span(out.data(), out.size()).subspan(start)) {
    byte = static_cast<char>(~byte);
  }
}

}  // namespace sheaf
