#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>

namespace sheaf {

/// Memory for what is too large for a worker's own share, such as a long record or a codec's
/// window. A worker waits while others have it, so fewer run at once. Threads use it at once.
class MemoryPool {
 public:
  explicit MemoryPool(std::size_t bytes) : size_(bytes) {}

  /// What one worker has taken.
  class Lease {
   public:
    explicit Lease(MemoryPool& pool) : pool_(pool) {}
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease() { release(); }

    /// Waits until it holds `bytes` in all. `stop_if_cancelled` may throw meanwhile.
    void grow_to(std::size_t bytes, const std::function<void()>& stop_if_cancelled);
    /// Neither may run beside grow_to().
    bool is_held() const { return bytes_ > 0; }
    void release();

   private:
    MemoryPool& pool_;
    std::size_t bytes_ = 0;
  };

 private:
  std::size_t size_;
  std::mutex mutex_;
  std::condition_variable released_;
  std::size_t leased_ = 0;
  const Lease* overdrawn_ = nullptr;  // One lease may pass the size, or all could wait for ever.
};

}  // namespace sheaf
