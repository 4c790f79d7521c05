#pragma once

#include <functional>
#include <memory>
#include <string>

#include "sheaf/plan.hpp"
#include "sheaf/reader.hpp"

namespace sheaf::detail {

/// Where a mapper's records come from: files, another job's pairs, or the sample that `check`
/// replays. Threads may call open() and why_not_cut() at once.
class Supply {
 public:
  virtual ~Supply() = default;

  virtual Listing list() = 0;
  /// `sample` is the first file with data, or null. Comes before any open().
  virtual std::unique_ptr<InputFormat> make_format(const ReadRequest& request,
                                                   const std::string& path,
                                                   const ListedFile* sample) = 0;
  /// The reader that make_format() chose.
  virtual std::string reader_name() const { return ""; }

  /// Whether that reader makes use of a setting, or might with an input that was not empty.
  virtual bool takes(std::string_view /*setting*/) const { return true; }
  /// The most memory that any one of these files takes while it is open.
  virtual std::size_t working_bytes(const Listing& /*listing*/) const { return 0; }
  /// Why the file must be read from its start, or "" if it can be cut.
  virtual std::string why_not_cut(const InputFormat& format, const std::string& path,
                                  const ListedFile& file) = 0;
  /// `on_read`, if it is set, hears of the bytes that are read from the range, and may throw to
  /// stop.
  virtual Input open(const std::string& path, const ListedFile& file, Input::Range range,
                     std::function<void(std::size_t)> on_read) = 0;
};

}  // namespace sheaf::detail
