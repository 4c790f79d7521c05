#include <algorithm>
#include <cstdlib>

#include "fuzz/targets.hpp"
#include "support/support.hpp"

namespace {

namespace fs = std::filesystem;

struct Fixture {
  std::string name;  // Its suffix chooses the reader.
  std::string bytes;
  std::string schema{};
};

std::vector<Fixture> fixtures() {
  std::vector<Fixture> all;
  const auto add = [&](const fs::path& path, const std::string& name,
                       const std::string& schema = "") {
    all.push_back({name, support::contents(path.string()), schema});
  };
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(support::fixture(""))) {
    const std::string name = entry.path().filename().string();
    if (name.ends_with(".seq") || name.starts_with("words.txt.")) add(entry.path(), name);
    if (name == "data" || name == "index")
      add(entry.path(), entry.path().parent_path().filename().string() + "-" + name + ".seq");
    if (name.ends_with(".dat"))
      add(entry.path(), name, support::contents(support::fixture("crawl.schema")));
    if (name.ends_with(".bin"))
      add(entry.path(), name,
          support::contents(fs::path(entry.path()).replace_extension("schema").string()));
  }
  std::ranges::sort(all, {},
                    [](const Fixture& fixture) { return std::tie(fixture.name, fixture.bytes); });
  return all;
}

/// SHEAF_EXHAUSTIVE tries every byte, which takes minutes. Otherwise the ends and a seeded sample
/// do.
std::vector<std::size_t> places_in(const Fixture& fixture, support::Random& random) {
  const bool exhaustive = std::getenv("SHEAF_EXHAUSTIVE") != nullptr;  // NOLINT(*-mt-unsafe)
  const std::size_t size = fixture.bytes.size();
  std::vector<std::size_t> places;
  for (std::size_t at = 0; at < size; ++at) {
    if (exhaustive || (at < 160 && random.one_in(4)) || at + 12 > size || random.below(size) < 30)
      places.push_back(at);
  }
  return places;
}

/// True if the file was read to its end.
bool read(const Fixture& fixture, std::string_view bytes, std::vector<std::string>& records) {
  try {
    fuzz::read_file(fixture.name, bytes, fixture.schema, records);
    return true;
  } catch (const sheaf::DataError& error) {
    REQUIRE(std::string(error.what()).starts_with(fixture.name + ": byte "));
    return false;
  }
}

TEST_CASE("a file that is cut off is an error, unless the cut is between records") {
  support::Random random(1);
  std::size_t cuts = 0;
  for (const Fixture& fixture : fixtures()) {
    std::vector<std::string> whole;
    REQUIRE(read(fixture, fixture.bytes, whole));
    std::map<std::size_t, int> clean_cuts;  // By the number of records before them.
    for (const std::size_t size : places_in(fixture, random)) {
      INFO(fixture.name, " cut at ", size);
      ++cuts;
      std::vector<std::string> records;
      const bool is_clean = read(fixture, std::string_view(fixture.bytes).substr(0, size), records);
      REQUIRE(records.size() <= whole.size());
      REQUIRE(std::equal(records.begin(), records.end(), whole.begin()));
      if (!is_clean || size == 0) continue;
      // A record's end, and the end of a sync after it, are the only clean places.
      REQUIRE(++clean_cuts[records.size()] <= (fixture.name.ends_with(".seq") ? 2 : 1));
      if (fixture.name.starts_with("words.txt.")) REQUIRE(records == whole);
    }
  }
  MESSAGE(cuts, " cuts were tried");
}

TEST_CASE(
    "a flipped byte is an error or gives records, and a checksummed stream never wrong ones") {
  support::Random random(2);
  std::size_t flips = 0;
  for (const Fixture& fixture : fixtures()) {
    std::vector<std::string> whole;
    read(fixture, fixture.bytes, whole);
    const bool has_checksum = fixture.name.ends_with(".gz") || fixture.name.ends_with(".bz2") ||
                              fixture.name.ends_with(".deflate");
    for (const std::size_t at : places_in(fixture, random)) {
      INFO(fixture.name, " flipped at ", at);
      ++flips;
      std::string bytes = fixture.bytes;
      bytes[at] = static_cast<char>(bytes[at] ^ static_cast<char>(1 + random.below(255)));
      std::vector<std::string> records;
      if (read(fixture, bytes, records) && has_checksum) REQUIRE(records == whole);
    }
  }
  MESSAGE(flips, " flips were tried");
}

TEST_CASE("the fuzzers' seeds and findings are handled") {
  for (const fs::directory_entry& entry :
       fs::recursive_directory_iterator(support::fixture("fuzz"))) {
    if (!entry.is_regular_file()) continue;
    INFO(entry.path().string());
    CHECK_NOTHROW(fuzz::run(entry.path().parent_path().filename().string(),
                            support::contents(entry.path().string())));
  }
}

}  // namespace
