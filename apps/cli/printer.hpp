#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "sheaf/bytes.hpp"
#include "sheaf/file_system.hpp"

namespace sheaf::cli {

/// Standard output, buffered. What was added before a failure is still written.
class Printer {
 public:
  explicit Printer(FileSystem& files) : file_(files.create("-")) {}
  Printer(const Printer&) = delete;
  Printer& operator=(const Printer&) = delete;
  ~Printer();

  /// For the next line; end_line() keeps it.
  Buffer& line() { return pending_; }
  void end_line();
  void print(std::string_view text);
  void print_line(std::string_view text) {
    pending_.append(text);
    end_line();
  }
  void flush();

 private:
  std::unique_ptr<File> file_;
  Buffer pending_;
  std::size_t whole_ = 0;  // The bytes of pending_ that are finished lines.
  std::uint64_t written_ = 0;
};

}  // namespace sheaf::cli
