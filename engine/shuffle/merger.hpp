#pragma once

#include <span>
#include <vector>

#include "shuffle/run.hpp"
#include "shuffle/sorter.hpp"

namespace sheaf::shuffle {

struct RunSlice {
  const Run* run = nullptr;
  Position begin;
  Position end;
};

/// Merges slices of runs by loading them and sorting again, which in cache is quicker than a
/// tournament. Slices that are too large together, as under one hot key, take several rounds.
/// One thread uses it at a time, and its memory is kept between merges.
class Merger {
 public:
  Merger(RecordFormat format, std::size_t memory)
      : format_(format), memory_(memory), sorter_(format) {}

  void open(std::span<const RunSlice> slices);
  /// The next records in order, which last until the next call. Empty at the end.
  std::span<const RecordRef> next();

 private:
  /// A window on one slice. It is loaded again only when all of it has been passed on.
  struct Cursor {
    RunSlice unloaded;
    std::span<char> space;  // For a run on disk.
    std::size_t window_bytes = 0;
    std::span<RecordRef> slots;
    std::span<RecordRef> loaded;
    Buffer large_record;  // One that does not fit `space`.

    bool has_unloaded() const { return unloaded.begin.index < unloaded.end.index; }
  };

  static std::string_view read_window(Cursor& cursor);
  static void load(Cursor& cursor);

  RecordFormat format_;
  std::size_t memory_;
  std::vector<Cursor> cursors_;
  Buffer space_;
  std::vector<RecordRef> slots_;
  std::vector<RecordRef> round_;
  Sorter sorter_;
};

}  // namespace sheaf::shuffle
