#pragma once

#include <any>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "sheaf/bytes.hpp"
#include "sheaf/counters.hpp"
#include "sheaf/options.hpp"
#include "sheaf/type.hpp"

namespace sheaf {

/// An encoded key and value.
struct Pair {
  std::string_view key;
  std::string_view value;
};

/// A stretch of one part, encoded on any thread and then appended in order.
struct Chunk {
  Buffer bytes;
  Buffer scratch;
  std::any notes;  // What a format's encode() and seal() want to tell its own Part.
  std::any tools;  // What seal() keeps from chunk to chunk, such as a compressor.

  void clear() {
    bytes.clear();
    notes.reset();
  }
};

/// A file of the output, written from front to back.
class OutputFile {
 public:
  virtual ~OutputFile() = default;
  virtual void append(std::span<const std::string_view> pieces) = 0;
  void append(std::string_view bytes) { append({&bytes, 1}); }
  virtual std::uint64_t size() const = 0;
  virtual void close() = 0;
};

class Output {
 public:
  virtual ~Output() = default;
  /// `name` is relative to the output directory and may have one directory before it.
  virtual std::unique_ptr<OutputFile> create(const std::string& name) = 0;
};

/// One part of the output. Calls come one at a time, from any thread. A part that is destroyed
/// before finish() is abandoned.
class Part {
 public:
  virtual ~Part() = default;
  virtual void append(const Chunk& chunk) = 0;
  virtual void finish() = 0;
};

/// A writer set up for one job. Threads use it at once.
class OutputFormat {
 public:
  virtual ~OutputFormat() = default;
  /// Appends the pairs to a chunk.
  virtual void encode(std::span<const Pair> pairs, Chunk& chunk) const = 0;
  /// Called once on a full chunk, before it waits for its turn: the place to compress.
  virtual void seal(Chunk& /*chunk*/) const {}
  /// By default, one file that holds the chunks as they are.
  virtual std::unique_ptr<Part> open(Output& output, const std::string& name) const;
  /// The memory that each thread takes beyond its chunk. Fewer run at once if --memory needs that.
  virtual std::size_t working_bytes() const { return 0; }
  /// What a reader needs to be told of the parts, if anything. It is kept beside them in `_format`.
  virtual std::string recorded_format() const { return ""; }
  /// What it has changed in the records. It comes after the last encode().
  virtual void add_counts(Counters& /*counters*/) const {}
};

/// What a job may want to know of its writer before it chooses its types.
struct WriterTraits {
  bool writes_cells = false;   // A record becomes a flat row of text.
  bool needs_key = false;      // One that is never null, and that has one type.
  bool only_compares = false;  // It keeps nothing, for `bench` only wants to compare results.
};

struct WriterSetup {
  const Options& options;
  const Type& key;
  const Type& value;
  bool key_only_orders = false;
};

}  // namespace sheaf
