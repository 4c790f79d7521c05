#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sheaf/bytes.hpp"
#include "sheaf/input.hpp"
#include "sheaf/options.hpp"
#include "sheaf/type.hpp"

namespace sheaf {

/// Records from one file, with the memory that they point into. It arrives at a reader empty.
struct Batch {
  struct Item {
    std::string_view bytes;
    std::uint64_t offset = 0;
  };

  std::string starts_file;  // The path, which the engine sets on a file's first batch.
  std::vector<Item> records;
  std::vector<Field> fields;  // For each record in turn, the fields that were asked for.
  std::optional<std::size_t> line_count;  // Set where each item is many lines: their total.

  Buffer storage;  // For Input::fill.
  Arena arena;     // For bytes that are not in the file as they stand.

  void add(std::string_view bytes, std::uint64_t offset) { records.push_back({bytes, offset}); }
  void clear() {
    starts_file.clear();
    records.clear();
    fields.clear();
    line_count.reset();
    arena.clear();
  }
};

/// Decodes one range of one file. One thread uses it at a time.
class Reader {
 public:
  virtual ~Reader() = default;
  /// Adds the next records, which must point only into `batch`, and says whether more may follow.
  /// At damage it throws DataError; the records added before that stand.
  virtual bool read(Batch& batch) = 0;
  /// After a DataError: goes to the next place where records can be told apart and returns its
  /// offset, or nothing if the rest of the file is lost. It leaves the last batch as it is.
  virtual std::optional<std::uint64_t> resume() { return std::nullopt; }
};

struct FieldType {
  Kind kind = Kind::text;
  bool nullable = false;
  bool varies = false;   // `kind` is only that of the first record.
  bool untyped = false;  // Text that may well spell numbers, as in CSV.
};

/// A reader set up for one job. Threads use it at once.
class InputFormat {
 public:
  virtual ~InputFormat() = default;
  /// `input` outlives the reader.
  virtual std::unique_ptr<Reader> open(Input& input) const = 0;
  /// Why the file that starts with `head` must be read from its start, or "" if any range will do.
  virtual std::string why_not_cut(std::string_view /*head*/) const {
    return "its records cannot be found from the middle";
  }
  /// Text, bytes, or a record with a layout.
  virtual Type record_type() const { return {Kind::text}; }
  /// One for each field of the request.
  virtual std::vector<FieldType> field_types() const { return {}; }
  /// The memory that each reader takes beyond its usual batches. Fewer run at once if --memory
  /// needs that.
  virtual std::size_t working_bytes() const { return 0; }

  /// Whether a setting that the reader declares has no effect on this input, which is then an
  /// error.
  virtual bool ignores(std::string_view /*setting*/) const { return false; }
};

/// Reads all of an input on this thread.
template <class Visit>
void for_each_batch(const InputFormat& format, Input& input, Visit visit) {
  const std::unique_ptr<Reader> reader = format.open(input);
  Batch batch;
  for (bool more = true; more; batch.clear()) {
    more = reader->read(batch);
    visit(batch);
  }
}

/// Returns the size of the binary record at the front of `bytes`, or throws java::Fault. Belongs to
/// one thread.
using Framer = std::function<std::size_t(std::string_view bytes)>;

/// What a job wants of its reader.
struct ReadRequest {
  enum class Shape : std::uint8_t {
    lines,        // Records with a layout are printed as lines first.
    line_blocks,  // The same, but a reader may hand over many lines as one item.
    fields,       // Only `fields` are looked at.
    records,      // `fields`, and the bytes of the whole record.
    binary,       // The job decodes the bytes itself, and `make_framer` finds their ends.
    pairs,        // Another job's output, of `pair_type`.

  };

  Shape shape = Shape::lines;
  std::vector<std::string> fields{};
  std::function<Framer()> make_framer{};
  Type pair_type{};

  bool wants_fields() const { return shape == Shape::fields || shape == Shape::records; }
  bool wants_lines() const { return shape == Shape::lines || shape == Shape::line_blocks; }
};

struct ReaderSetup {
  const Options& options;
  const ReadRequest& request;
  /// The first file that is not empty, for a format that describes itself. Null if there is none.
  Input* sample;
};

}  // namespace sheaf
