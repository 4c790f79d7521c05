#pragma once

#include <functional>
#include <string>

#include "cli/printer.hpp"
#include "sheaf/reader.hpp"

namespace sheaf::cli {

inline constexpr const char* raw_help = "The serialized key in hex, a TAB, and the value in hex";

/// Appends a record's line as cat and get print it. Throws Malformed, and then appends nothing.
void append_record(const Type& type, std::string_view record, bool raw, Buffer& out);

/// Some records of one file.
struct Stretch {
  std::string path;
  Type type;
  Batch batch;
  Buffer lines;

  std::size_t input_bytes() const { return batch.storage.size() + batch.arena.size(); }
};

/// Prints what `fill` puts in each empty batch, until it returns false. If it throws, what it had
/// added is printed first.
void print_records(const std::function<bool(Stretch&)>& fill, bool raw, Printer& out);

}  // namespace sheaf::cli
