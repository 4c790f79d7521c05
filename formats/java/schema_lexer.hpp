#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sheaf::java {

struct Token {
  enum class Kind : std::uint8_t { word, number, quoted, symbol, line_end, end };

  Kind kind = Kind::end;
  std::string text;  // Without quotes or escapes.
  std::size_t offset = 0;
};

/// Cuts a schema into tokens, one ahead. Comments run from # or // to the end of the line.
class Lexer {
 public:
  /// Both must outlive it.
  Lexer(std::string_view text, std::string_view origin);

  const Token& peek() const { return token_; }
  Token take();
  /// Takes the next token if it is this word or symbol.
  bool accept(std::string_view text);
  /// As accept(), passing over line ends before it, or throws.
  void expect(std::string_view text);
  void skip_line_ends();

  std::string_view text_between(std::size_t from, std::size_t to) const {
    return text_.substr(from, to - from);
  }
  /// Throws a UsageError that shows the line and points at the token.
  [[noreturn]] void fail(const Token& at, std::string_view message) const;
  [[noreturn]] void fail_expecting(std::string_view what) const;

 private:
  void skip_blanks();
  Token scan();
  std::string scan_quoted(const Token& start);

  std::string_view text_;
  std::string_view origin_;
  std::size_t at_ = 0;
  Token token_;
};

}  // namespace sheaf::java
