// Inputs with named fields: Java records, and one table also as CSV and JSON lines.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <iterator>

#include "generate_random.hpp"
#include "generate_sources.hpp"
#include "generate_vocabulary.hpp"

namespace sheaf::bench {
namespace {

// java.io.DataOutput's encoding of an integer of this width.
template <std::unsigned_integral Width>
void append_big_endian(std::uint64_t value, std::string& out) {
  for (std::size_t byte = sizeof(Width); byte > 0; --byte) {
    out += static_cast<char>(value >> (8 * (byte - 1)));
  }
}

constexpr auto write_byte = append_big_endian<std::uint8_t>;
constexpr auto write_int = append_big_endian<std::uint32_t>;
constexpr auto write_long = append_big_endian<std::uint64_t>;

void write_utf(std::string_view ascii, std::string& out) {
  append_big_endian<std::uint16_t>(ascii.size(), out);
  out += ascii;
}

// Distinct URLs. As in a real crawl, a few hosts and sections hold most of them.
class Urls {
 public:
  explicit Urls(std::uint64_t seed) : random_(seed), words_(Spelling::english, 100'000, random_) {}

  std::string next() {
    constexpr std::array domains{"com", "org", "net", "co.uk", "de"};
    const std::string_view host = words_.draw(random_);
    std::string url =
        fmt::format("https://www.{}-online.{}", host, domains[host.size() % domains.size()]);
    for (auto depth = random_.between(1, 5); depth > 0; --depth) {
      url += '/';
      url += words_.draw(random_);
    }
    // An odd factor scatters the serial numbers and keeps them distinct.
    return fmt::format("{}/{}.html", url, serial_++ * 2'654'435'761U);
  }

 private:
  Random random_;
  Vocabulary words_;
  std::uint32_t serial_ = 0;
};

// Page content is cut from running text, so that it compresses as text does.
class Prose {
 public:
  explicit Prose(Request request) {
    const Source lines = text(request);
    while (text_.size() < pool_size) {
      lines.append_record(text_);
    }
  }

  void append(std::size_t size, Random& random, std::string& out) const {
    while (size > 0) {
      const std::size_t piece = std::min(size, pool_size / 2);
      out.append(text_, random.below(pool_size - piece), piece);
      size -= piece;
    }
  }

 private:
  static constexpr std::size_t pool_size = 32 << 20;
  std::string text_;
};

struct PageShape {
  std::size_t min_content;
  std::size_t max_content;
  std::uint64_t hot_percent = 0;
};

Source pages_of(Request request, PageShape shape) {
  return {.append_record = [shape, urls = Urls(request.seed), prose = Prose(request),
                            random = Random(~request.seed)](std::string& out) mutable {
    constexpr std::uint64_t crawl_start_ms = 1'560'000'000'000;
    constexpr std::uint64_t month_ms = 30ULL * 24 * 60 * 60 * 1000;
    write_utf(random.percent(shape.hot_percent) ? "https://www.example.com/" : urls.next(), out);
    write_long(random.next(), out);
    write_int(random.zipf(50'000), out);
    write_long(crawl_start_ms + random.below(month_ms), out);
    const std::size_t size = random.between(shape.min_content, shape.max_content);
    write_int(size, out);
    prose.append(size, random, out);
  }};
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is fixed by the schema
void write_section(int levels, const Vocabulary& words, Random& random, std::string& out) {
  write_int(random.below(1'000'000), out);
  const bool has_title = random.percent(50);
  write_byte(has_title ? 1 : 0, out);
  if (has_title) {
    write_utf(words.draw(random), out);
  }
  if (levels > 1) {
    const std::uint64_t children = random.between(1, 2);
    write_byte(children, out);
    for (std::uint64_t child = 0; child < children; ++child) {
      write_section(levels - 1, words, random, out);
    }
  }
}

struct Sale {
  std::uint64_t id;
  std::string_view product;
  std::uint64_t store;
  std::uint64_t cents;
};

Source sales(Request request, void (*encode)(const Sale&, std::string&), std::string header = "") {
  Random random(request.seed);
  Vocabulary products(Spelling::english, 100'000, random);
  return {.append_record =
              [encode, random, products = std::move(products),
               id = std::uint64_t{0}](std::string& out) mutable {
                encode({.id = ++id,
                        .product = products.draw(random),
                        .store = random.below(2'000),
                        .cents = random.between(50, 99'999)},
                       out);
              },
          .header = std::move(header),
          .nominal_size = 25};
}

}  // namespace

Source pages(Request request) {
  return pages_of(request, {.min_content = 200, .max_content = 4'000});
}

Source short_pages(Request request) {
  return pages_of(request, {.min_content = 0, .max_content = 64});
}

Source huge_pages(Request request) {
  return pages_of(request, {.min_content = 50'000'000, .max_content = 50'000'000});
}

Source hot_key_pages(Request request) {
  return pages_of(request, {.min_content = 200, .max_content = 4'000, .hot_percent = 90});
}

Source page_urls(Request request) {
  return {.append_record = [urls = Urls(request.seed)](std::string& out) mutable {
    out += urls.next() + '\n';
  }};
}

Source readings(Request request) {
  return {.append_record = [random = Random(request.seed)](std::string& out) mutable {
    write_long(random.next(), out);
    write_int(random.below(10'000), out);
    write_long(std::bit_cast<std::uint64_t>(random.fraction()), out);
  }};
}

Source outlines(Request request) {
  Random random(~request.seed);
  Vocabulary titles(Spelling::english, 100'000, random);
  return {.append_record = [random, titles = std::move(titles),
                            urls = Urls(request.seed)](std::string& out) mutable {
    write_utf(urls.next(), out);
    write_section(8, titles, random, out);
  }};
}

Source sales_java(Request request) {
  return sales(request, [](const Sale& sale, std::string& out) {
    write_long(sale.id, out);
    write_utf(sale.product, out);
    write_int(sale.store, out);
    write_int(sale.cents, out);
  });
}

Source sales_csv(Request request) {
  const auto encode = [](const Sale& sale, std::string& out) {
    fmt::format_to(std::back_inserter(out), "{},{},{},{}\n", sale.id, sale.product, sale.store,
                   sale.cents);
  };
  return sales(request, encode, "id,product,store,cents\n");
}

Source customers(Request request) {
  const auto encode = [](const Sale& sale, std::string& out) {
    fmt::format_to(std::back_inserter(out), "{},{}\n", sale.id - 1, sale.product);
  };
  return sales(request, encode, "id,name\n");
}

Source orders(Request request) {
  const auto encode = [](const Sale& sale, std::string& out) {
    fmt::format_to(std::back_inserter(out), "{},{},{}\n", sale.id, sale.cents, sale.store);
  };
  return sales(request, encode, "id,customer,amount\n");
}

Source sales_jsonl(Request request) {
  return sales(request, [](const Sale& sale, std::string& out) {
    fmt::format_to(std::back_inserter(out), R"({{"id":{},"product":"{}","store":{},"cents":{}}})",
                   sale.id, sale.product, sale.store, sale.cents);
    out += '\n';
  });
}

}  // namespace sheaf::bench
