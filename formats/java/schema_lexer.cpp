#include "java/schema_lexer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "java/schema.hpp"
#include "sheaf/error.hpp"
#include "sheaf/record.hpp"

namespace sheaf::java {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_word_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '$';
}

}  // namespace

std::string quote_name(std::string_view name) {
  if (!name.empty() && !is_digit(name.front()) && std::ranges::all_of(name, is_word_letter)) {
    return std::string(name);
  }
  std::string quoted = "\"";
  for (const char letter : name) {
    if (letter == '"' || letter == '\\' || letter == '\n' || letter == '\r') quoted.push_back('\\');
    quoted.push_back(letter);
  }
  return quoted + '"';
}

Lexer::Lexer(std::string_view text, std::string_view origin)
    : text_(without_mark(text)), origin_(origin) {
  if (text_.find('\0') != std::string_view::npos) {
    throw UsageError(fmt::format("{} holds zero bytes; save the schema as UTF-8 text", origin));
  }
  token_ = scan();
}

Token Lexer::take() { return std::exchange(token_, scan()); }

bool Lexer::accept(std::string_view text) {
  if (token_.text != text || token_.kind == Token::Kind::quoted) return false;
  take();
  return true;
}

void Lexer::expect(std::string_view text) {
  skip_line_ends();
  if (!accept(text)) fail_expecting(fmt::format("'{}'", text));
}

void Lexer::skip_line_ends() {
  while (token_.kind == Token::Kind::line_end) take();
}

void Lexer::skip_blanks() {
  at_ = std::min(text_.find_first_not_of(" \t", at_), text_.size());
  const std::string_view rest = text_.substr(at_);
  if (rest.starts_with('#') || rest.starts_with("//")) {
    at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
  }
}

Token Lexer::scan() {
  skip_blanks();
  Token token{Token::Kind::end, "", at_};
  const std::string_view rest = text_.substr(at_);
  if (rest.empty()) return token;
  if (rest.front() == '"') return {Token::Kind::quoted, scan_quoted(token), token.offset};

  std::size_t size = 1;
  const bool is_number =
      is_digit(rest.front()) || (rest.front() == '-' && rest.size() > 1 && is_digit(rest[1]));
  if (is_number || is_word_letter(rest.front())) {
    token.kind = is_number ? Token::Kind::number : Token::Kind::word;
    while (size < rest.size() && (is_word_letter(rest[size]) || rest[size] == '.')) ++size;
  } else if (rest.front() == '\n' || rest.front() == '\r') {
    token.kind = Token::Kind::line_end;
  } else {
    token.kind = Token::Kind::symbol;
    for (const std::string_view pair : {"==", "!=", "<=", ">=", "&&", "||"}) {
      if (rest.starts_with(pair)) size = pair.size();
    }
  }
  token.text = rest.substr(0, size);
  at_ += size;
  return token;
}

std::string Lexer::scan_quoted(const Token& start) {
  std::string text;
  for (++at_; at_ < text_.size() && text_[at_] != '\n'; ++at_) {
    if (text_[at_] == '"') {
      ++at_;
      return text;
    }
    if (text_[at_] == '\\' && at_ + 1 < text_.size()) ++at_;
    text.push_back(text_[at_]);
  }
  fail(start, "this quote is never closed");
}

void Lexer::fail(const Token& at, std::string_view message) const {
  const Lines lines(text_);
  std::size_t number = 1;
  std::size_t start = 0;
  Lines::Line line = lines.line_at(0, 0);
  for (; line.next <= at.offset; ++number) {
    start = line.next;
    line = lines.line_at(start, start);
  }
  const std::size_t column = at.offset - start;
  std::string shown(line.text.substr(0, 200));
  std::ranges::replace_if(shown, [](char letter) { return letter >= 0 && letter < ' '; }, ' ');
  throw UsageError(fmt::format("{}:{}:{}: {}\n  {}\n  {:>{}}", origin_, number, column + 1, message,
                               shown, '^', std::min(column, shown.size()) + 1));
}

void Lexer::fail_expecting(std::string_view what) const {
  std::string found = excerpt(token_.text);
  if (token_.kind == Token::Kind::line_end) found = "the end of the line";
  if (token_.kind == Token::Kind::end) found = "the end of the file";
  fail(token_, fmt::format("expected {}, but found {}", what, found));
}

}  // namespace sheaf::java
