#pragma once

#include <tbb/task_group.h>

#include <array>
#include <atomic>
#include <deque>
#include <exception>
#include <optional>

#include "prepare/planned_job.hpp"
#include "sheaf/detail/tolerance.hpp"

namespace sheaf {

/// One worker's supply of batches. While other workers are idle, one of them reads and decodes
/// ahead of the mapper.
class BatchStream final : public detail::BatchSource {
 public:
  struct Shared {
    const PlannedJob& job;
    Tolerance& tolerance;
    const std::atomic<std::size_t>& idle_workers;
    std::size_t read_bytes;
  };

  /// `on_read` is told of bytes, now and then, and throws to stop the reading.
  BatchStream(const Shared& shared, std::function<void(std::size_t)> on_read)
      : shared_(shared), on_read_(std::move(on_read)) {}
  BatchStream(const BatchStream&) = delete;
  BatchStream& operator=(const BatchStream&) = delete;
  ~BatchStream() noexcept override { close(); }

  void open(std::span<const Slice> slices);
  const detail::FileBatch* next() override;
  /// Stops any reading ahead.
  void close();

  /// Whether next() has thrown.
  bool has_failed() const { return has_failed_; }
  /// These three count since open(), and the last two only once it is closed.
  std::uint64_t records() const { return records_; }
  std::uint64_t grown_files() const { return grown_files_; }
  bool has_skipped() const { return has_skipped_; }

 private:
  /// Batches that were read in one go. What stopped the reading waits until they are mapped, so
  /// that reading ahead never changes which error comes first.
  struct Bank {
    std::deque<detail::FileBatch> batches;
    std::size_t count = 0;
    std::exception_ptr failure;
  };

  void fill(Bank& bank, std::size_t bytes);
  void read(detail::FileBatch& batch);
  void print_lines(const Layout& layout, Batch& batch);
  bool has_more() const { return reader_ || !slices_.empty(); }

  Shared shared_;
  std::function<void(std::size_t)> on_read_;

  const Source* source_ = nullptr;
  std::span<const Slice> slices_;
  std::optional<Input> input_;
  std::unique_ptr<Reader> reader_;
  Buffer line_;

  std::array<Bank, 2> banks_;
  Bank* current_ = banks_.data();
  Bank* ahead_ = banks_.data() + 1;
  std::size_t given_ = 0;
  bool reading_ahead_ = false;
  bool has_failed_ = false;
  tbb::task_group helper_;
  std::uint64_t records_ = 0;
  std::uint64_t grown_files_ = 0;
  bool has_skipped_ = false;
};

}  // namespace sheaf
