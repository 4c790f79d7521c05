#include "codec/codec.hpp"
#include "entries.hpp"
#include "sheaf/formats.hpp"

namespace sheaf {
Registry standard_registry() {
  Registry registry;
  // From the weakest claim on a file to the strongest.
  registry.readers.add("lines", lines_reader());
  registry.readers.add("keyvalue", key_value_reader());
  registry.readers.add("whole", whole_reader());
  registry.readers.add("csv", csv_reader());
  registry.readers.add("jsonl", json_lines_reader());
  registry.readers.add("java", java_reader());
  registry.readers.add("fixed", fixed_reader());
  registry.readers.add("sequencefile", sequence_file_reader());

  registry.writers.add("text", text_writer());
  registry.writers.add("jsonl", json_lines_writer());
  registry.writers.add("csv", csv_writer());
  registry.writers.add("sequencefile", sequence_file_writer());
  registry.writers.add("mapfile", map_file_writer());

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
