#include "output/part_writer.hpp"

#include <fmt/format.h>

namespace sheaf {

std::string part_name(std::string_view stem, char phase, std::size_t number) {
  return fmt::format("{}-{}-{:05}", stem, phase, number);
}

namespace {

/// A writer works on many pairs at once, so its error is not about the record or key at hand.
template <class Call>
void outside_the_job(Call call) {
  try {
    call();
  } catch (const Error& error) {
    if (typeid(error) != typeid(Error) && dynamic_cast<const Malformed*>(&error) == nullptr) throw;
    std::throw_with_nested(JobError(error.what()));
  }
}

}  // namespace

void PartWriter::add(std::string_view key, std::string_view value) {
  if (key.size() + value.size() >= 2 * kib) {  // Not worth copying for the sake of a batch.
    write_copies();
    write(std::array{Pair{key, value}});
    return;
  }
  char* copy = copied_bytes_.allocate(key.size() + value.size());
  copy_bytes(copy_into_padded(copy, key), value);
  copies_.push_back({{copy, key.size()}, {copy + key.size(), value.size()}});
  if (copies_.size() == 256 || copied_bytes_.size() >= 16 * kib) write_copies();
}

void PartWriter::write_copies() {
  std::vector<Pair> pairs = std::exchange(copies_, {});
  write(pairs);
  pairs.clear();
  copies_ = std::move(pairs);
  copied_bytes_.clear();
}

void PartWriter::write(std::span<const Pair> pairs) {
  if (pairs.empty()) return;
  outside_the_job([&] { sink_.format(turn_)->encode(pairs, chunk_); });
  records_ += pairs.size();
  if (chunk_.bytes.size() >= sink_.chunk_bytes()) flush(false);
}

void PartWriter::flush(bool ends_turn) {
  if (!copies_.empty()) write_copies();
  if (sink_.format(turn_) == nullptr || (chunk_.bytes.empty() && !ends_turn)) return;
  outside_the_job([&] {
    if (!chunk_.bytes.empty()) sink_.format(turn_)->seal(chunk_);
    sink_.submit(turn_, chunk_, ends_turn);
  });
  for (Buffer* buffer : {&chunk_.bytes, &chunk_.scratch}) {
    if (sink_.is_oversized(*buffer)) *buffer = {};
  }
}

}  // namespace sheaf
