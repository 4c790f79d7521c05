#pragma once

#include "sheaf/type.hpp"

namespace sheaf {
namespace java {
struct Writable;
}

/// Prints one side of a SequenceFile's pairs as the toString of its class does.
class WritableText {
 public:
  enum class Side : std::uint8_t { key, value };

  /// `record_type` is that of the sequencefile reader. With `keeps_bytes`, a BytesWritable gives
  /// its bytes, as Hadoop Streaming feeds it. Throws Error for a class that is not Hadoop's own.
  WritableText(const Type& record_type, Side side, bool keeps_bytes);

  /// Whether the class is Text.
  bool is_text() const;
  void append(std::string_view record, Buffer& out) const;

 private:
  const java::Writable* writable_;
  Side side_;
  bool keeps_bytes_;
};

}  // namespace sheaf
