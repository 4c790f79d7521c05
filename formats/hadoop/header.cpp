#include "hadoop/header.hpp"

#include <fmt/format.h>

#include "sheaf/java/data_input.hpp"
#include "sheaf/java/data_output.hpp"

namespace sheaf::hadoop {
namespace {

constexpr std::size_t max_header_size = 16 * mib;

const codec::Codec& read_codec(java::DataInput& in, int version) {
  if (version < 5) return codec::named("zlib");
  const std::string_view name = in.read_text();
  const codec::Codec* codec = codec::of_hadoop_class(name);
  if (codec == nullptr)
    throw java::Fault("it names the codec " + excerpt(name) + ", which sheaf does not have");
  return *codec;
}

Header parse(java::DataInput& in) {
  Header header;
  if (in.read_bytes(3) != "SEQ")
    throw java::Fault("it does not start with SEQ; one run reads one format");
  header.version = in.read_unsigned_byte();
  if (header.version < 3 || header.version > 6) {
    throw java::Fault(fmt::format("it is of version {}, and sheaf reads 3 to 6", header.version));
  }
  for (std::string* name : {&header.key_class, &header.value_class}) {
    *name = header.version < 4 ? in.read_modified_utf8() : in.read_text();
  }
  const bool compressed = in.read_boolean();
  const bool in_blocks = header.version >= 4 && in.read_boolean();
  if (in_blocks && !compressed) throw java::Fault("it has blocks but no compression");
  if (compressed) {
    header.compression = in_blocks ? Compression::block : Compression::record;
    header.codec = &read_codec(in, header.version);
  }
  for (auto count = header.version < 6 ? 0 : java::DataInput::as_count(in.read_int()); count > 0;
       --count) {
    const std::string name(in.read_text());
    header.metadata[name] = in.read_text();
  }
  header.marker = in.read_bytes(marker_size);
  header.size = in.position();
  return header;
}

}  // namespace

std::string Header::metadata_at(const std::string& name) const {
  const auto entry = metadata.find(name);
  return entry == metadata.end() ? "" : entry->second;
}

Header Header::read(Input& input, Buffer& storage) {
  for (std::size_t wanted = 1;;) {
    java::DataInput in(input.fill(storage, wanted));
    try {
      Header header = parse(in);
      input.consume(header.size);
      return header;
    } catch (const java::Fault& fault) {
      wanted = input.window().size() + std::min<std::uint64_t>(fault.missing, max_header_size);
      if (fault.missing == 0 || input.exhausted() || wanted > max_header_size) {
        input.fail(fault.missing == 0 ? 0 : in.position(),
                   "the SequenceFile header cannot be read: " + fault.describe());
      }
    }
  }
}

std::string Header::bytes() const {
  Buffer buffer;
  java::DataOutput out(buffer);
  out.write_bytes("SEQ\x06");
  out.write_text(key_class);
  out.write_text(value_class);
  out.write(compression != Compression::none);
  out.write(compression == Compression::block);
  if (codec != nullptr) out.write_text(codec::hadoop_class_of(*codec));
  out.write(static_cast<std::int32_t>(metadata.size()));
  for (const auto& [name, value] : metadata) {
    out.write_text(name);
    out.write_text(value);
  }
  out.write_bytes(marker);
  return std::string(buffer.view());
}

}  // namespace sheaf::hadoop
