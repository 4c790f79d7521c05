#pragma once

#include <memory>

#include "sheaf/error.hpp"
#include "text/line_splitter.hpp"

namespace sheaf {

inline constexpr Setting separator_setting{"separator", Setting::Form::escaped, "TEXT",
                                           "Between the cells of csv, or the sides of keyvalue"};
inline constexpr Setting columns_setting{
    "columns", Setting::Form::list, "NAME,...",
    "The columns of CSV that has no header, or more fields of JSON lines"};

/// A format whose records are made from lines.
class TextFormat : public InputFormat {
 public:
  /// `is_fallback` is for the format that a file gets when nothing speaks for any.
  explicit TextFormat(const ReaderSetup& setup, bool is_fallback = false) : text_(setup.options) {
    text_.is_assumed &= is_fallback;
    if (setup.request.decode != nullptr) {
      throw UsageError("this job reads Java records: use --reader java, fixed or sequencefile");
    }
  }

  std::string why_not_cut(std::string_view head) const override { return text_.why_not_cut(head); }
  const TextOptions& text() const { return text_; }

 private:
  TextOptions text_;
};

/// A reader of a TextFormat. Damage costs the line that it is in.
class TextReader : public Reader {
 public:
  TextReader(Input& input, const TextFormat& format)
      : input_(input), lines_(input, format.text()) {}

  std::optional<std::uint64_t> resume() override {
    return std::exchange(can_resume_, false) ? std::optional(input_.offset()) : std::nullopt;
  }

 protected:
  Input& input() const { return input_; }
  LineSplitter& lines() { return lines_; }

  [[noreturn]] void fail_line(std::uint64_t offset, std::string_view cause) {
    can_resume_ = true;
    input_.fail(offset, cause);
  }

 private:
  Input& input_;
  LineSplitter lines_;
  bool can_resume_ = false;
};

}  // namespace sheaf
