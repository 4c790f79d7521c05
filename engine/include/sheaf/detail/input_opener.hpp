#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sheaf/detail/supply.hpp"
#include "sheaf/registry.hpp"

namespace sheaf {

/// Opens input files through the registry: decompressed, and checked against what the listing saw.
class InputOpener : public detail::Supply {
 public:
  /// Both must outlive it.
  InputOpener(const Options& options, const Registry& registry, std::size_t read_size);
  InputOpener(const InputOpener&) = delete;
  InputOpener& operator=(const InputOpener&) = delete;
  ~InputOpener() override;

  /// Leaves out the files that only accompany data.
  Listing list() override;
  /// With the reader that --reader names, or else the one that recognises the sample.
  std::unique_ptr<InputFormat> make_format(const ReadRequest& request, const std::string& path,
                                           const ListedFile* sample) override;
  std::string why_not_cut(const InputFormat& format, const std::string& path,
                          const ListedFile& file) override;
  Input open(const std::string& path, const ListedFile& file, Input::Range range,
             std::function<void(std::size_t)> on_read) override;
  Input open(const std::string& path, const ListedFile& file) {
    return open(path, file, {}, nullptr);
  }

  std::size_t working_bytes(const Listing& listing) const override;
  std::string reader_name() const override { return reader_name_; }
  bool takes(std::string_view setting) const override;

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
  std::optional<std::vector<std::string_view>> taken_;  // Unset while there is no file to go by.
};

/// Throws UsageError for a setting that the writer does not declare and that none of the readers
/// takes. A null reader stands for a job that reads no records.
void refuse_unused_settings(const Options& options, const Registry& registry,
                            std::span<const detail::Supply* const> readers);

/// The same for a command that chooses a reader for each file.
void refuse_unused_settings(const Options& options, const Registry& registry, InputOpener& opener,
                            const Listing& listing);

}  // namespace sheaf
