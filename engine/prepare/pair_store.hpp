#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "sheaf/input_source.hpp"
#include "sheaf/pair_set.hpp"
#include "shuffle/store.hpp"

namespace sheaf {

/// What a PairSet holds: the chunks of each part, with each pair as two sizes, a key and a value.
class PairStore {
 public:
  struct Block {
    shuffle::Extent extent;
    std::size_t size = 0;
  };

  PairStore(Type key_type, Type value_type, std::shared_ptr<shuffle::Store> space)
      : key(std::move(key_type)), value(std::move(value_type)), space_(std::move(space)) {}

  /// Threads may add to different parts at once.
  void add(const std::string& part, std::string_view chunk);
  const std::map<std::string, std::vector<Block>>& parts() const { return parts_; }

  const Type key;
  const Type value;

 private:
  std::shared_ptr<shuffle::Store> space_;
  std::mutex mutex_;
  std::map<std::string, std::vector<Block>> parts_;
};

/// A writer that fills `store`, which must outlive it.
std::unique_ptr<OutputFormat> writer_into(PairStore& store);

/// The pairs as a job's input, with a directory for each part.
std::unique_ptr<InputSource> input_from(PairSet pairs, std::size_t read_size);

}  // namespace sheaf
