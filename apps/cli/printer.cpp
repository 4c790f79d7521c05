#include "cli/printer.hpp"

#include "sheaf/error.hpp"

namespace sheaf::cli {

Printer::~Printer() {
  try {
    flush();
  } catch (const Error&) {
    return;  // Only on the way out of a failure, which is the one to report.
  }
}

void Printer::end_line() { print("\n"); }

void Printer::print(std::string_view text) {
  pending_.append(text);
  whole_ = pending_.size();
  if (whole_ >= 128 * kib) flush();
}

void Printer::flush() {
  const std::string_view lines = pending_.view().substr(0, std::exchange(whole_, 0));
  pending_.clear();
  file_->write_all(written_, {&lines, 1});
  written_ += lines.size();
}

}  // namespace sheaf::cli
