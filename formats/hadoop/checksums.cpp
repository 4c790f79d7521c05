#include "hadoop/checksums.hpp"

#include <libdeflate.h>

#include "hadoop/map_index.hpp"

namespace sheaf::hadoop {

bool verify_checksums(FileSystem& files, const std::string& directory, const std::string& name) {
  constexpr std::size_t header_size = 8;
  const std::string path = join_path(directory, "." + name + ".crc");
  if (path.size() - directory.size() > 255 || files.status(path).kind != FileStatus::Kind::regular)
    return false;
  Input sums = open_seekable(files, path, 16 * kib);
  Buffer sum_storage;
  const std::string_view header = sums.fill(sum_storage, header_size);
  if (header.size() < header_size || !header.starts_with({"crc\0", 4})) return false;
  const std::size_t chunk_size = load_big_endian<std::uint32_t>(header.data() + 4);
  if (chunk_size == 0 || chunk_size > 64 * mib) sums.fail(4, "its chunk size is wrong");
  sums.consume(header_size);

  Input data = open_seekable(files, join_path(directory, name), 128 * kib);
  Buffer storage;
  while (true) {
    if (data.window().size() < chunk_size) data.fill(storage, chunk_size);
    if (sums.window().size() < 4) sums.fill(sum_storage, 4);
    const std::string_view chunk = data.window().substr(0, chunk_size);
    if (chunk.empty() && sums.window().empty()) return true;
    if (chunk.empty() || sums.window().size() < 4 ||
        load_big_endian<std::uint32_t>(sums.window().data()) !=
            libdeflate_crc32(0, chunk.data(), chunk.size())) {
      data.fail(data.offset(),
                "it differs from " + path + ": the file is damaged, or that checksum is stale");
    }
    data.consume(chunk.size());
    sums.consume(4);
  }
}

}  // namespace sheaf::hadoop
