#include "cli/record_printing.hpp"

#include "sheaf/formats.hpp"
#include "sheaf/inspect.hpp"

namespace sheaf::cli {

void append_record(const Type& type, std::string_view record, bool raw, Buffer& out) {
  const std::size_t start = out.size();
  try {
    if (raw) {
      const Pair pair = raw_pair(type, record);
      append_hex(pair.key, out);
      out.push_back('\t');
      append_hex(pair.value, out);
    } else {
      append_json(type, record, out);
    }
  } catch (...) {
    out.resize(start);
    throw;
  }
  out.push_back('\n');
}

}  // namespace sheaf::cli
