#pragma once

#include "sheaf/java/data_output.hpp"
#include "sheaf/type.hpp"

namespace sheaf {

/// The type of a flat row of text on its way through the shuffle: each cell's size and bytes.
Type row_type(std::vector<std::string> columns);

/// The sizes are Hadoop's variable ones, so that a SequenceFile can store a row as it is.
inline void append_cell(std::string_view cell, Buffer& row) {
  java::DataOutput(row).write_text(cell);
}

}  // namespace sheaf
