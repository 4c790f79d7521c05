#pragma once

#include <deque>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "prepare/planned_job.hpp"

namespace sheaf {

/// Some of a job's input, decoded and held in memory, of which any subset can be run again. It
/// keeps records and not files, so that every reader's input can be shrunk in the same way.
class SampledInput {
 public:
  struct File {
    std::size_t input = 0;
    std::string unit;
    std::string directory;
    std::string name;
  };
  struct Item {
    const File* file = nullptr;
    bool is_record = true;  // Otherwise it stands for a file that has none.
    Batch::Item record{};
    std::vector<Field> fields{};
  };
  using Subset = std::vector<const Item*>;

  /// Takes the first records of some files of some units.
  SampledInput(const PlannedJob& planned, std::size_t most_records, std::mt19937_64& random);

  Subset all() const;
  std::size_t file_count() const { return files_.size(); }
  /// Each record is one byte of its file, so any split size is a number of records.
  MakeInput input(const Subset& subset) const;
  std::string describe(const Item& item) const;

 private:
  struct Format {
    Type record;
    std::vector<Type> fields;
  };
  class Replay;

  void read(const PlannedJob& planned, const Slice& slice, std::size_t most_records);

  std::vector<Format> formats_;
  std::deque<File> files_;
  std::deque<Item> items_;
  Arena bytes_;
};

}  // namespace sheaf
