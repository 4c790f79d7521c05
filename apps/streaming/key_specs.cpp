#include "streaming/key_specs.hpp"

#include <algorithm>
#include <charconv>

#include "sheaf/encoding.hpp"
#include "sheaf/error.hpp"
#include "sheaf/scan.hpp"

namespace sheaf::streaming {
namespace {

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

bool take(std::string_view& text, char letter) {
  const bool is_there = text.starts_with(letter);
  if (is_there) text.remove_prefix(1);
  return is_there;
}

/// An optional minus, digits and a fraction, of any length. Anything else counts as 0.
void append_number(std::string_view text, Buffer& out) {
  const bool negative = take(text, '-');
  std::string_view whole = take_digits(text);
  std::string_view fraction = take(text, '.') ? take_digits(text) : "";
  whole.remove_prefix(std::min(whole.find_first_not_of('0'), whole.size()));
  fraction = fraction.substr(0, fraction.find_last_not_of('0') + 1);

  const bool is_below_zero = negative && !(whole.empty() && fraction.empty());
  Encoding<bool>::put(out, !is_below_zero);
  const std::size_t start = out.size();
  out.append_big_endian(static_cast<std::uint32_t>(whole.size()));
  out.append(whole);
  put_string(out, fraction);
  if (is_below_zero) invert_from(out, start);
}

/// Java's String.hashCode, which runs over UTF-16 units.
std::int32_t string_hash(std::string_view text) {
  std::uint32_t hash = 0;
  for (std::size_t at = 0; at < text.size();) {
    const auto lead = static_cast<std::uint8_t>(text[at++]);
    const int size = std::countl_one(lead);
    std::uint32_t code = lead & (0x7fU >> size);
    int taken = 1;
    for (;
         taken < size && at < text.size() && (static_cast<std::uint8_t>(text[at]) & 0xc0U) == 0x80;
         ++taken) {
      code = code << 6U | (static_cast<std::uint8_t>(text[at++]) & 0x3fU);
    }
    if (size == 1 || size > 4 || taken < size) code = 0xfffd;
    if (code >= 0x10000) hash = 31 * hash + 0xd800 + ((code - 0x10000) >> 10U);
    hash = 31 * hash + (code >= 0x10000 ? 0xdc00 + (code & 0x3ffU) : code);
  }
  return static_cast<std::int32_t>(hash);
}

}  // namespace

KeySpecs::KeySpecs(std::string_view options, std::string separator)
    : separator_(std::move(separator)) {
  if (separator_.empty()) throw UsageError("the separator of key fields is empty");
  Spec whole_key;
  bool has_words = false;
  bool expects_spec = false;
  for (const std::string_view word : words(options)) {
    has_words = true;
    if (word == "-n" || word == "-r" || word == "-nr" || word == "-rn") {
      whole_key.numeric |= word.find('n') != std::string_view::npos;
      whole_key.reversed |= word.find('r') != std::string_view::npos;
    } else if (word == "-k") {
      expects_spec = true;
    } else if (std::exchange(expects_spec, false) || word.starts_with("-k")) {
      specs_.push_back(parse(word.starts_with("-k") ? word.substr(2) : word));
    } else {
      throw UsageError(excerpt(word) + " is not a key option such as -k1,1, -k2,2nr, -n or -r");
    }
  }
  for (Spec& spec : specs_) {
    if (spec.numeric || spec.reversed) continue;
    spec.numeric = whole_key.numeric;
    spec.reversed = whole_key.reversed;
  }
  if (specs_.empty() && has_words) specs_.push_back(whole_key);
}

KeySpecs::Spec KeySpecs::parse(std::string_view text) {
  const std::string problem = excerpt("-k" + std::string(text)) +
                              " is not of the form -kF[.C][nr][,F[.C][nr]], counted from 1";
  Spec spec;
  const auto take_number = [&](std::size_t& number) {
    const std::string_view digits = take_digits(text);
    if (std::from_chars(digits.begin(), digits.end(), number).ec != std::errc() ||
        number > max_record_size)
      throw UsageError(problem);
  };
  const auto take_place = [&](std::size_t& field, std::size_t& byte) {
    take_number(field);
    if (take(text, '.')) take_number(byte);
    for (; text.starts_with('n') || text.starts_with('r'); text.remove_prefix(1))
      (text.front() == 'n' ? spec.numeric : spec.reversed) = true;
  };
  take_place(spec.first_field, spec.first_byte);
  if (take(text, ',')) take_place(spec.last_field, spec.last_byte);
  if (!text.empty() || spec.first_field == 0 || spec.first_byte == 0) throw UsageError(problem);
  return spec;
}

std::size_t KeySpecs::last_start() const {
  return specs_.empty() ? 1 : std::ranges::max(specs_, {}, &Spec::first_field).first_field;
}

std::optional<std::size_t> KeySpecs::start_of(std::string_view key, std::size_t field) const {
  std::size_t start = 0;
  for (; field > 1; --field) {
    start = key.find(separator_, start);
    if (start == std::string_view::npos) return std::nullopt;
    start += separator_.size();
  }
  return start;
}

/// As in Hadoop, a byte's number may reach past its field into the next.
std::optional<std::string_view> KeySpecs::part_of(std::string_view key, const Spec& spec) const {
  const std::optional<std::size_t> first = start_of(key, spec.first_field);
  if (!first || *first + spec.first_byte > key.size()) return std::nullopt;
  const std::size_t begin = *first + spec.first_byte - 1;
  std::size_t end = key.size();
  if (const std::optional<std::size_t> last =
          spec.last_field > 0 ? start_of(key, spec.last_field) : std::nullopt) {
    end = std::min(end, spec.last_byte > 0 ? *last + spec.last_byte : key.find(separator_, *last));
  }
  return key.substr(begin, std::max(begin, end) - begin);
}

std::int32_t KeySpecs::hash(std::string_view key) const {
  if (specs_.empty()) return string_hash(key);
  std::uint32_t hash = 0;
  for (const Spec& spec : specs_) {
    for (const char byte : part_of(key, spec).value_or(""))
      hash = 31 * hash + static_cast<std::uint32_t>(static_cast<std::int8_t>(byte));
  }
  return static_cast<std::int32_t>(hash);
}

void KeySpecs::append_sort_key(std::string_view key, Buffer& out) const {
  if (specs_.empty()) put_string(out, key);
  for (const Spec& spec : specs_) {
    const std::size_t start = out.size();
    const std::optional<std::string_view> part = part_of(key, spec);
    Encoding<bool>::put(out, part.has_value());
    if (part && spec.numeric) append_number(*part, out);
    if (part && !spec.numeric) put_string(out, *part);
    if (spec.reversed) invert_from(out, start);
  }
}

}  // namespace sheaf::streaming
