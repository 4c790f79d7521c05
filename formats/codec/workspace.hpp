#pragma once

#include <array>
#include <memory>

#include "codec/codec.hpp"
#include "sheaf/writer.hpp"

namespace sheaf::codec {

/// A compressor and its buffers, which a worker keeps: fresh ones for each chunk cost as much in
/// page faults as a quick codec does in compressing.
struct Workspace {
  /// The one in the chunk's `tools`. All the chunks of a run have one codec.
  static Workspace& of(Chunk& chunk, const Codec& codec) {
    using Kept = std::shared_ptr<Workspace>;
    if (!chunk.tools.has_value())
      chunk.tools = std::make_shared<Workspace>(Workspace{codec.compressor()});
    return *std::any_cast<Kept&>(chunk.tools);
  }

  std::unique_ptr<Compressor> compressor;
  std::array<Buffer, 4> inputs{};
  Buffer output{};
};

}  // namespace sheaf::codec
