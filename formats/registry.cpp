#include "codec/codec.hpp"
#include "detect/signatures.hpp"
#include "entries.hpp"
#include "java/record_decoder.hpp"
#include "sheaf/formats.hpp"

namespace sheaf {
namespace {

bool wants_fields(const Probe& probe) {
  return probe.request.shape == ReadRequest::Shape::fields ||
         probe.request.shape == ReadRequest::Shape::records;
}

}  // namespace

Registry standard_registry() {
  Registry registry;
  // From the weakest claim on a file to the strongest.
  auto& readers = registry.readers;
  readers.add("lines", {make_lines_reader, [](const Probe& /*probe*/) { return true; }});
  readers.add("keyvalue", {make_key_value_reader});
  readers.add("whole", {make_whole_reader});
  readers.add("csv", {make_csv_reader, [](const Probe& probe) {
                        return wants_fields(probe) &&
                               (probe.suffix == ".csv" || probe.suffix == ".tsv");
                      }});
  readers.add("jsonl", {make_json_lines_reader, [](const Probe& probe) {
                          return wants_fields(probe) &&
                                 (probe.suffix == ".jsonl" || probe.suffix == ".ndjson" ||
                                  probe.suffix == ".json");
                        }});
  readers.add("java", {make_java_reader, [](const Probe& probe) {
                         return java::RecordSpec::is_given(probe.options, probe.request);
                       }});
  readers.add("fixed", {make_fixed_reader,
                        [](const Probe& probe) { return probe.options.record_size > 0; }});
  readers.add("sequencefile", {make_sequence_file_reader,
                               [](const Probe& probe) { return is_sequence_file(probe.head); },
                               drop_map_file_index});

  registry.writers.add("text", make_text_writer);
  registry.writers.add("jsonl", make_json_lines_writer);
  registry.writers.add("csv", make_csv_writer);
  registry.writers.add("sequencefile", make_sequence_file_writer);
  registry.writers.add("mapfile", make_map_file_writer);

  for (const codec::Codec& codec : codec::all()) {
    const auto decode = [&codec](std::unique_ptr<ByteSource> source) {
      return codec::decoding(codec, std::move(source));
    };
    registry.decompressors.add(std::string(codec.suffix), {decode, codec.decompressor_bytes});
  }
  return registry;
}

Result run(const Job& job, const Options& options) {
  return run(job, options, standard_registry());
}

}  // namespace sheaf
