#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "sheaf/plan.hpp"
#include "sheaf/registry.hpp"

namespace sheaf {

/// Opens input files through the registry: decompressed, and checked against what the listing
/// saw. Threads may call open() and why_not_cut() at once.
class InputOpener {
 public:
  /// Both must outlive it.
  InputOpener(const Options& options, const Registry& registry, std::size_t read_size);
  InputOpener(const InputOpener&) = delete;
  InputOpener& operator=(const InputOpener&) = delete;
  ~InputOpener();

  /// The files of the input, less those that only accompany data.
  Listing list() const;

  /// `on_read` hears of the bytes that are read from the range, and may throw to stop the reading.
  Input open(const std::string& path, const ListedFile& file, Input::Range range = {},
             std::function<void(std::size_t)> on_read = {});

  /// Sets up the reader that --reader names, or else the one that recognises the sample file.
  /// `sample` is null where the input has no data. Call it before any open().
  std::unique_ptr<InputFormat> make_format(const ReadRequest& request, const std::string& path,
                                           const ListedFile* sample);

  /// The reader that make_format() chose.
  const std::string& reader_name() const { return reader_name_; }

  /// Why the file must be read from its start, or "" if it can be cut.
  std::string why_not_cut(const InputFormat& format, const std::string& path,
                          const ListedFile& file);

 private:
  struct Pipe;

  /// As open(), but the file can be opened again afterwards even if it is a pipe.
  Input peek(const std::string& path, const ListedFile& file);
  Input decode(const std::string& path, std::unique_ptr<ByteSource> source, Input::Range range,
               std::size_t read_size) const;

  const Options& options_;
  const Registry& registry_;
  std::size_t read_size_;
  std::unique_ptr<Pipe> peeked_;
  std::string reader_name_;
};

}  // namespace sheaf
