#include "cli/record_printing.hpp"

#include "cli/pipeline.hpp"
#include "sheaf/detail/inspect.hpp"
#include "sheaf/formats.hpp"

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

void print_records(const std::function<bool(Stretch&)>& fill, bool raw, Printer& out) {
  const auto refill = [&](Stretch& stretch) {
    stretch.batch.clear();
    stretch.lines.clear();
    return fill(stretch);
  };
  const auto write = [raw](Stretch& stretch) {
    for (const Batch::Item& item : stretch.batch.records) {
      try {
        append_record(stretch.type, item.bytes, raw, stretch.lines);
      } catch (const Malformed& fault) {
        throw DataError(stretch.path, item.offset, fault.what());
      }
    }
  };
  run_in_order<Stretch>(refill, write,
                        [&](const Stretch& stretch) { out.print(stretch.lines.view()); });
  out.flush();
}

}  // namespace sheaf::cli
