#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "sheaf/registry.hpp"
#include "sheaf/writer.hpp"

namespace sheaf {

/// Where a job's parts go. One that is destroyed before commit() leaves nothing that looks
/// finished. Threads may call create() at once.
class Destination : public Output {
 public:
  /// Whether all parts are one stream, and so must be written in order.
  virtual bool is_stream() const = 0;
  /// Comes before create(). Until then nothing has been written.
  virtual void prepare() {}
  /// Takes in a finished file of the same file system, which stays where it is too.
  virtual void adopt(const std::string& name, const std::string& /*path*/) {
    throw Error("there is no directory to hold " + name);
  }
  /// An empty directory whose files commit() takes in, or "" if it could not. It may be `last`.
  virtual std::string make_work_directory(const std::string& /*last*/) { return ""; }

  virtual void commit() = 0;
  std::uint64_t bytes_written() const { return bytes_written_; }

 protected:
  std::unique_ptr<OutputFile> append_to(std::unique_ptr<File> file, bool sync);

 private:
  std::atomic<std::uint64_t> bytes_written_ = 0;
};

std::unique_ptr<Destination> standard_output(FileSystem& files);

/// For writers that keep their pairs and make no file.
std::unique_ptr<Destination> no_files();

/// Builds the output in a hidden directory beside it, and publishes that with one rename.
/// Throws at once if the output may not be written.
std::unique_ptr<Destination> output_directory(const Options& options, const Registry& registry);

}  // namespace sheaf
