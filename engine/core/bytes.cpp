#include "sheaf/bytes.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <memory>
#include <new>

namespace sheaf {
namespace {

constexpr std::size_t huge_page = 2 * mib;
/// malloc would keep a block of this size for the thread that freed it, outside any budget.
constexpr std::size_t least_mapped = 512 * kib;

constexpr std::size_t round_up(std::size_t size, std::size_t unit) {
  return (size + unit - 1) / unit * unit;
}

/// Zeroed memory, which is not resident until it is touched. It is on huge pages if it fills one.
char* map_pages(std::size_t size) {
  const std::size_t spare = size >= huge_page ? huge_page : 0;
  std::size_t space = size + spare;
  void* const mapped = ::mmap(nullptr, space, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  if (spare == 0) return static_cast<char*>(mapped);

  void* start = mapped;
  char* const aligned = static_cast<char*>(std::align(huge_page, size, start, space));
  if (start != mapped) ::munmap(mapped, size + huge_page - space);
  ::munmap(aligned + size, space - size);
  ::madvise(aligned, size, MADV_HUGEPAGE);
  return aligned;
}

}  // namespace

Buffer::~Buffer() {
  if (capacity_ + padding >= least_mapped) {
    ::munmap(data_, capacity_ + padding);
  } else {
    ::operator delete(data_, std::align_val_t{cache_line});
  }
}

Buffer Buffer::zeroed(std::size_t size) {
  Buffer buffer;
  buffer.resize(size);
  if (size > 0 && buffer.capacity_ + padding < least_mapped) std::memset(buffer.data_, 0, size);
  return buffer;
}

void Buffer::grow(std::size_t capacity) {
  std::size_t total = round_up(std::max(capacity, 2 * capacity_) + padding, cache_line);
  Buffer larger;
  if (total >= least_mapped) {
    if (total >= huge_page) total = round_up(total, huge_page);
    larger.data_ = map_pages(total);
  } else {
    larger.data_ = static_cast<char*>(::operator new(total, std::align_val_t{cache_line}));
  }
  larger.capacity_ = total - padding;
  larger.size_ = size_;
  copy_bytes(larger.data_, view());
  swap(larger);
}

void Arena::clear() {
  full_.clear();
  block_.clear();
  size_ = 0;
}

void Arena::start_block(std::size_t count) {
  Buffer next;
  next.reserve(std::max(count, std::clamp(2 * block_.capacity(), kib, mib)));
  full_.push_back(std::exchange(block_, std::move(next)));
}

}  // namespace sheaf
