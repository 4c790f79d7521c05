#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "sheaf/reader.hpp"

namespace sheaf {

/// Passes over up to a given number of damaged places, and remembers each. Threads use it at once.
class Tolerance {
 public:
  explicit Tolerance(std::uint64_t places) : allowed_(places) {}

  /// As Reader::read, but goes on after damage for as long as that is allowed.
  bool read(Reader& reader, const Input& input, Batch& batch);

  std::size_t count() {
    const std::scoped_lock lock(mutex_);
    return losses_.size();
  }
  /// By file and offset: each place, its cause and what was lost.
  std::vector<std::string> losses() const;
  /// Does not count the rest of a file whose length is not known.
  std::uint64_t lost_bytes() const { return lost_bytes_; }

 private:
  std::uint64_t allowed_;
  std::mutex mutex_;
  std::multimap<std::pair<std::string, std::uint64_t>, std::string> losses_;
  std::uint64_t lost_bytes_ = 0;
};

}  // namespace sheaf
