// Tables as people export them: CSV with a header, and JSON Lines.

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <iterator>
#include <utility>

#include "generate_random.hpp"
#include "generate_sources.hpp"
#include "generate_vocabulary.hpp"

namespace sheaf::bench {
namespace {

using Name = std::string_view;

constexpr std::size_t table_vocabulary_size = 100'000;
constexpr std::uint64_t customer_count = 300'000;

// Each list starts with its commonest name.
constexpr auto countries = std::to_array<Name>(
    {"US", "DE", "GB", "IN", "FR", "JP", "BR", "CA", "ES", "IT", "AU", "NL", "MX", "KR",
     "PL", "SE", "TR", "ID", "CH", "BE", "AR", "AT", "NO", "DK", "ZA", "PT", "IE", "FI",
     "CZ", "NZ", "SG", "CL", "GR", "RO", "HU", "TH", "VN", "EG", "KE", "IS"});
constexpr auto systems = std::to_array<Name>({"ios", "win", "android", "mac", "linux"});
constexpr auto kinds = std::to_array<Name>({"buy", "rent", "renew", "gift", "refund"});

constexpr auto event_columns = std::to_array<Name>(
    {"id", "time", "customer", "country", "os", "kind", "item", "note", "quantity", "amount"});

template <std::size_t Size>
Name skewed(const std::array<Name, Size>& names, Random& random) {
  return names[random.zipf(Size + 1)];
}

std::string decimal(std::uint64_t cents) {
  return fmt::format("{}.{:02}", cents / 100, cents % 100);
}

struct Event {
  std::string id;
  std::string time;
  std::string customer;
  Name country;
  Name os;
  Name kind;
  Name item;
  std::string note;
  std::string quantity;
  std::string amount;

  std::array<Name, event_columns.size()> cells() const {
    return {id, time, customer, country, os, kind, item, note, quantity, amount};
  }
};

struct WordCount {
  std::uint64_t least = 0;
  std::uint64_t most = 16;
};

class Events {
 public:
  explicit Events(std::uint64_t seed, WordCount note_words = {})
      : random_(seed),
        words_(Spelling::english, table_vocabulary_size, random_),
        note_words_(note_words) {}

  Event next() {
    constexpr std::time_t first_second = 1'704'067'200;
    ++serial_;
    // An odd factor scatters the serial numbers and keeps them distinct.
    return {.id = fmt::to_string(serial_ * 2'654'435'761U),
            .time = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}",
                                fmt::gmtime(first_second + 3 * std::time_t{serial_})),
            .customer = fmt::to_string(random_.between(1, customer_count)),
            .country = skewed(countries, random_),
            .os = skewed(systems, random_),
            .kind = skewed(kinds, random_),
            .item = words_.draw(random_),
            .note = note(),
            .quantity = fmt::to_string(1 + random_.zipf(50)),
            .amount = decimal(random_.between(50, 99'999))};
  }

  const Vocabulary& words() const { return words_; }

 private:
  // Words, of which a few follow a comma or a line break, or stand in quotes.
  std::string note() {
    std::string text;
    for (auto left = random_.between(note_words_.least, note_words_.most); left > 0; --left) {
      const std::uint64_t per_mille = random_.below(1000);
      if (!text.empty()) {
        if (per_mille < 40) text += ',';
        text += per_mille == 40 ? '\n' : ' ';
      }
      const Name quote = per_mille >= 992 ? "\"" : "";
      text.append(quote).append(words_.draw(random_)).append(quote);
    }
    return text;
  }

  Random random_;
  Vocabulary words_;
  WordCount note_words_;
  std::uint32_t serial_ = 0;
};

enum class Quoting : std::uint8_t { where_needed, always };

void append_csv_cell(Name cell, Quoting quoting, std::string& out) {
  const auto is_special = [](char byte) { return byte == ',' || byte == '"' || byte == '\n'; };
  if (quoting == Quoting::where_needed && std::ranges::none_of(cell, is_special)) {
    out += cell;
    return;
  }
  out += '"';
  for (const char byte : cell) {
    if (byte == '"') out += '"';
    out += byte;
  }
  out += '"';
}

void append_csv_row(const std::array<Name, event_columns.size()>& cells, Quoting quoting,
                    std::string& out) {
  for (const Name cell : cells) {
    append_csv_cell(cell, quoting, out);
    out += ',';
  }
  out.back() = '\n';
}

// For the inside of a JSON string. Only what notes hold is escaped.
std::string escaped(Name text) {
  std::string out;
  for (const char byte : text) {
    if (byte == '"' || byte == '\n') out += '\\';
    out += byte == '\n' ? 'n' : byte;
  }
  return out;
}

// A JSON list of up to two words.
std::string tags(const Vocabulary& words, Random& random) {
  std::string list;
  for (auto left = random.below(3); left > 0; --left) {
    fmt::format_to(std::back_inserter(list), R"("{}"{})", words.draw(random), left > 1 ? "," : "");
  }
  return fmt::format("[{}]", list);
}

Source counted_in_rows(std::function<void(std::string&)> append_row, std::string header = "") {
  return {.append_record = std::move(append_row), .header = std::move(header), .nominal_size = 1};
}

Source csv_of(Events events, Quoting quoting) {
  std::string header;
  append_csv_row(event_columns, quoting, header);
  auto append_row = [events = std::move(events), quoting](std::string& out) mutable {
    append_csv_row(events.next().cells(), quoting, out);
  };
  return counted_in_rows(std::move(append_row), std::move(header));
}

}  // namespace

Source events_csv(Request request) { return csv_of(Events(request.seed), Quoting::where_needed); }

Source quoted_events(Request request) { return csv_of(Events(request.seed), Quoting::always); }

Source long_events(Request request) {
  return csv_of(Events(request.seed, {.least = 200, .most = 1'200}), Quoting::where_needed);
}

Source events_jsonl(Request request) {
  return counted_in_rows([events = Events(request.seed, {.most = 2}),
                          random = Random(~request.seed)](std::string& out) mutable {
    const Event event = events.next();
    const std::uint64_t version = random.between(1, 9);
    fmt::format_to(std::back_inserter(out),
                   R"({{"id":{},"time":"{}","customer":{},"country":"{}","os":"{}","kind":"{}",)"
                   R"("item":"{}","note":"{}","quantity":{},"amount":{},)"
                   R"("app":{{"v":{}}},"tags":{}}})",
                   event.id, event.time, event.customer, event.country, event.os, event.kind,
                   event.item, escaped(event.note), event.quantity, event.amount, version,
                   tags(events.words(), random));
    out += '\n';
  });
}

Source nested_events(Request request) {
  return counted_in_rows(
      [events = Events(request.seed), random = Random(~request.seed)](std::string& out) mutable {
        const Event event = events.next();
        fmt::format_to(
            std::back_inserter(out),
            R"({{"id":{},"meta":{{"time":"{}","source":{{"device":{{"os":{{"name":"{}"}}}}}}}},)"
            R"("event":{{"kind":"{}","order":{{"lines":[{{"item":{{"name":"{}","tags":{}}},)"
            R"("quantity":{}}}],"buyer":{{"customer":{},"profile":{{"note":"{}","contact":)"
            R"({{"verified":true,"address":{{"street":null,"region":{{"country":"{}"}}}}}}}}}},)"
            R"("payment":{{"total":{{"currency":"EUR","amount":{}}}}}}}}}}})",
            event.id, event.time, event.os, event.kind, event.item, tags(events.words(), random),
            event.quantity, event.customer, escaped(event.note), event.country, event.amount);
        out += '\n';
      });
}

Source many_columns(Request request) {
  constexpr std::size_t width = 200;
  std::string header;
  for (std::size_t column = 0; column < width; ++column) {
    header += fmt::format("c{},", column);
  }
  header.back() = '\n';

  Random random(request.seed);
  Vocabulary words(Spelling::english, table_vocabulary_size, random);
  auto append_row = [random, words = std::move(words)](std::string& out) mutable {
    for (std::size_t column = 0; column < width; ++column) {
      if (column % 3 == 0) {
        out += fmt::to_string(random.below(10'000));
      } else if (column % 3 == 1) {
        out += words.draw(random);
      } else {
        out += decimal(random.below(10'000));
      }
      out += ',';
    }
    out.back() = '\n';
  };
  return counted_in_rows(std::move(append_row), std::move(header));
}

}  // namespace sheaf::bench
