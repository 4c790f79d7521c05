#include "shuffle/store.hpp"

#include <algorithm>

namespace sheaf::shuffle {

std::string_view Extent::read(std::uint64_t offset, std::size_t size, Buffer& scratch) const {
  if (in_memory()) return {memory() + offset, size};
  const std::size_t lead = (address + offset) % cache_line;  // As in Input::peek.
  scratch.clear();
  char* start = scratch.extend(lead + size) + lead;
  file->read_exactly(address + offset, {start, size});
  return {start, size};
}

void Extent::write(std::uint64_t offset, std::string_view bytes) const {
  if (in_memory()) {
    copy_bytes(memory() + offset, bytes);
  } else {
    file->write_all(address + offset, {&bytes, 1});
  }
}

Store::Store(FileSystem& files, std::string directory, std::size_t memory, std::size_t file_count)
    : files_(files),
      directory_(std::move(directory)),
      memory_left_(memory),
      spill_files_(file_count) {}

char* Store::allocate_memory(std::size_t size) {
  constexpr std::size_t largest_slab = 256 * mib;
  const std::scoped_lock lock(mutex_);
  if (slabs_.empty() || slabs_.back().capacity() - slabs_.back().size() < size) {
    // The last huge page of the slab that is left behind may be mostly unused.
    const std::size_t waste =
        slabs_.empty() ? 0 : std::min(slabs_.back().capacity() - slabs_.back().size(), 2 * mib);
    if (size + waste > memory_left_) return nullptr;
    memory_left_ -= waste;
    const std::size_t usual =
        slabs_.empty() ? 0 : std::min(8 * slabs_.back().capacity(), largest_slab);
    slabs_.emplace_back().reserve(std::max(size, std::min(usual, memory_left_)));
  }
  if (size > memory_left_) return nullptr;
  memory_left_ -= size;
  return slabs_.back().extend(size);
}

Extent Store::allocate_disk(std::uint64_t size) {
  constexpr std::uint64_t page = 4 * kib;
  std::unique_lock lock(mutex_);
  SpillFile& spill = spill_files_[next_file_++ % spill_files_.size()];
  if (!spill.file) spill.file = files_.create_temporary(directory_);
  const Extent extent{spill.file.get(), spill.size};
  spill.size += (size + page - 1) / page * page;
  lock.unlock();
  spilled_bytes_ += size;
  if (size >= 256 * kib) extent.file->advise(File::Hint::will_write, extent.address, size);
  return extent;
}

}  // namespace sheaf::shuffle
