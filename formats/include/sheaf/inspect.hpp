#pragma once

// Looking at files, for `sheaf inspect` and `sheaf cat`.

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "sheaf/input.hpp"
#include "sheaf/options.hpp"
#include "sheaf/registry.hpp"
#include "sheaf/writer.hpp"

namespace sheaf {

/// What one file or MapFile is, and what is wrong with it.
struct Finding {
  std::string path;
  std::vector<std::pair<std::string, std::string>> facts{};
  std::vector<std::string> problems{};
};

/// Reads all of the inputs, in parallel. It checks each record, the order, index and partitioning
/// of MapFiles, and Hadoop's .crc files. The findings are in path order.
std::vector<Finding> inspect(const Options& options, const Registry& registry);

/// The two Writables of a SequenceFile's record. Any other record is all value.
Pair raw_pair(const Type& record_type, std::string_view record);

/// Prints each field of a file's Java records with its offset, bytes and value, and throws
/// DataError at the first that cannot be read. Returns the number of records, at most `limit`.
std::uint64_t explain(Input& input, const Options& options, std::uint64_t limit,
                      const std::function<void(std::string_view line)>& print);

}  // namespace sheaf
