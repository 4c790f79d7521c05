#include "hadoop/pair_reader.hpp"

#include <fmt/format.h>

#include <array>

#include "sheaf/scan.hpp"

namespace sheaf::hadoop {

PairReader::PairReader(Input& input)
    : input_(input), header_(Header::read(input, own_storage_)), sync_(header_.sync()) {
  if (header_.codec != nullptr) decompressor_ = header_.codec->decompressor();
  const Input::Range range = input.range();
  if (range.begin > header_.size) {
    input.seek(range.begin);
    ended_ = !find_sync(range.end);
  } else {
    ended_ = range.end <= header_.size;
  }
}

bool PairReader::find_sync(std::uint64_t limit) {
  while (input_.offset() < limit) {
    const std::string_view window = input_.fill(own_storage_, input_.window().size() + 1);
    if (const std::size_t at = scanner().find(window, sync_); at != std::string_view::npos) {
      input_.consume(at);
      return input_.offset() < limit;
    }
    if (input_.exhausted()) break;
    input_.consume(window.size() - std::min(window.size(), sync_size - 1));
  }
  return false;
}

void PairReader::seek(std::uint64_t offset) {
  input_.seek(offset);
  block_ = {};
  unsettled_ = 0;
  wanted_ = 1;
  ended_ = follows_sync_ = loaded_ = false;
}

std::optional<std::uint64_t> PairReader::resume() {
  block_ = {};
  unsettled_ = 0;
  wanted_ = 1;
  loaded_ = false;
  input_.consume(std::min<std::size_t>(1, input_.window().size()));
  if (!find_sync(end_of_file)) return std::nullopt;
  return input_.offset();
}

/// Says whether the window holds `size` bytes, and otherwise arranges for them.
bool PairReader::wait_for(std::uint64_t size) {
  if (input_.window().size() >= size) return true;
  if (input_.window().empty()) {
    ended_ = input_.exhausted();
    return false;
  }
  if (input_.exhausted() || input_.offset() + size > input_.size().value_or(end_of_file)) {
    ended_ = input_.has_grown();
    if (ended_) return false;
    fail(
        fmt::format("the file ends inside what should be at least {} bytes: it is cut off, or a "
                    "length is wrong",
                    size));
  }
  wanted_ = size;
  return false;
}

/// The sync that ends the range is checked too: the next range finds only a sound one.
bool PairReader::take_sync() {
  if (!wait_for(sync_size)) return false;
  if (!input_.window().starts_with(sync_)) fail("a sync marker is wrong");
  ended_ = input_.offset() >= input_.range().end;
  return !ended_;
}

bool PairReader::load(Buffer& storage) {
  settle();
  if (ended_) return false;
  if (header_.compression == Compression::block) {
    load_block(storage);
  } else {
    input_.fill(storage, std::exchange(wanted_, 1));
    loaded_ = true;
  }
  return true;
}

bool PairReader::next(RawPair& pair) {
  return header_.compression == Compression::block ? next_in_block(pair)
                                                   : loaded_ && next_record(pair);
}

bool PairReader::next_record(RawPair& pair) {
  constexpr std::size_t lengths_size = 8;
  settle();
  while (!ended_ && input_.window().starts_with("\xff\xff\xff\xff")) {
    if (!take_sync()) return false;
    input_.consume(sync_size);
    follows_sync_ = true;
  }
  if (ended_ || !wait_for(lengths_size)) return false;
  const auto size = load_big_endian<std::int32_t>(input_.window().data());
  const auto key_size = load_big_endian<std::int32_t>(input_.window().data() + 4);
  if (key_size < 0 || size < key_size)
    fail(fmt::format("a record of {} bytes cannot have a key of {}", size, key_size));
  if (!wait_for(lengths_size + static_cast<std::size_t>(size))) return false;

  const std::string_view both =
      input_.window().substr(lengths_size, static_cast<std::size_t>(size));
  pair = {both.substr(0, static_cast<std::size_t>(key_size)),
          both.substr(static_cast<std::size_t>(key_size)), input_.offset(),
          std::exchange(follows_sync_, false)};
  if (decompressor_) {
    value_.clear();
    try {
      codec::decompress(*decompressor_, pair.value, value_);
    } catch (const Malformed& damage) {
      fail(fmt::format("a value's {} data is damaged: {}", header_.codec->name, damage.what()));
    }
    pair.value = value_.view();
  }
  unsettled_ = lengths_size + both.size();
  return true;
}

void PairReader::load_block(Buffer& storage) {
  while (!ended_) {
    input_.fill(own_storage_, std::exchange(wanted_, 1));
    if (!take_sync()) continue;
    java::DataInput in(input_.window().substr(sync_size));
    try {
      decode_block(in, storage);
      unsettled_ = sync_size + in.position();
      return;
    } catch (const java::Fault& fault) {
      if (fault.missing == 0) fail("a block is damaged: " + fault.describe());
      wait_for(input_.window().size() +
               std::min<std::uint64_t>(fault.missing, 2 * max_record_size));
    } catch (const Malformed& damage) {
      fail(fmt::format("a block's {} data is damaged: {}", header_.codec->name, damage.what()));
    }
  }
}

void PairReader::decode_block(java::DataInput& in, Buffer& storage) {
  const std::size_t count = java::DataInput::as_count(in.read_vint());
  std::array<std::string_view, 4> streams;
  for (std::string_view& stream : streams) stream = in.read_text();

  std::array<std::size_t, 5> starts{};
  storage.clear();
  for (std::size_t i = 0; i < streams.size(); ++i) {
    // Some codecs write no stream at all for no bytes.
    if (!streams[i].empty()) codec::decompress(*decompressor_, streams[i], storage);
    starts[i + 1] = storage.size();
  }
  const auto part = [&](std::size_t i) {
    return java::DataInput(storage.view().substr(starts[i], starts[i + 1] - starts[i]));
  };
  block_ = {part(0), part(1), part(2), part(3), count};
}

bool PairReader::next_in_block(RawPair& pair) {
  if (block_.left == 0) {
    if (block_.key_sizes.remaining() + block_.keys.remaining() + block_.value_sizes.remaining() +
            block_.values.remaining() >
        0) {
      fail("a block holds more than its count of records says");
    }
    return false;
  }
  try {
    pair = {block_.keys.read_bytes(java::DataInput::as_count(block_.key_sizes.read_vlong())),
            block_.values.read_bytes(java::DataInput::as_count(block_.value_sizes.read_vlong())),
            input_.offset(), std::exchange(block_.is_fresh, false)};
  } catch (const java::Fault& fault) {
    fail("the lengths in a block do not match its data: " + fault.describe());
  }
  --block_.left;
  return true;
}

}  // namespace sheaf::hadoop
