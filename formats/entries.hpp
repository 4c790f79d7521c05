#pragma once

// The entry points of the formats, which standard_registry() joins to their names.

#include <memory>

#include "sheaf/registry.hpp"

namespace sheaf {

std::unique_ptr<InputFormat> make_lines_reader(const ReaderSetup& setup);
std::unique_ptr<InputFormat> make_key_value_reader(const ReaderSetup& setup);
std::unique_ptr<InputFormat> make_csv_reader(const ReaderSetup& setup);
std::unique_ptr<InputFormat> make_json_lines_reader(const ReaderSetup& setup);
std::unique_ptr<InputFormat> make_fixed_reader(const ReaderSetup& setup);
std::unique_ptr<InputFormat> make_whole_reader(const ReaderSetup& setup);
std::unique_ptr<InputFormat> make_java_reader(const ReaderSetup& setup);
std::unique_ptr<InputFormat> make_sequence_file_reader(const ReaderSetup& setup);

/// Removes `index` where it stands beside the `data` of a MapFile.
void drop_map_file_index(ListedDirectory& directory, FileSystem& files);

std::unique_ptr<OutputFormat> make_text_writer(const WriterSetup& setup);
std::unique_ptr<OutputFormat> make_json_lines_writer(const WriterSetup& setup);
std::unique_ptr<OutputFormat> make_csv_writer(const WriterSetup& setup);
std::unique_ptr<OutputFormat> make_sequence_file_writer(const WriterSetup& setup);
std::unique_ptr<OutputFormat> make_map_file_writer(const WriterSetup& setup);

}  // namespace sheaf
