#include "prepare/memory_pool.hpp"

#include <utility>

namespace sheaf {

void MemoryPool::Lease::grow_to(std::size_t bytes, const std::function<void()>& stop_if_cancelled) {
  std::unique_lock lock(pool_.mutex_);
  while (bytes > bytes_) {
    const bool fits = pool_.leased_ - bytes_ + bytes <= pool_.size_;
    if (!fits && pool_.overdrawn_ == nullptr) pool_.overdrawn_ = this;
    if (fits || pool_.overdrawn_ == this) {
      pool_.leased_ += bytes - std::exchange(bytes_, bytes);
    } else {
      stop_if_cancelled();
      pool_.released_.wait_for(lock, std::chrono::milliseconds(50));
    }
  }
}

void MemoryPool::Lease::release() {
  if (!is_held()) return;
  const std::scoped_lock lock(pool_.mutex_);
  pool_.leased_ -= std::exchange(bytes_, 0);
  if (pool_.overdrawn_ == this) pool_.overdrawn_ = nullptr;
  pool_.released_.notify_all();
}

}  // namespace sheaf
