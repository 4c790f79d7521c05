#include <algorithm>
#include <thread>

#include "output/ordered_sink.hpp"
#include "support/support.hpp"

namespace {

using namespace sheaf;

/// Keeps each part as text, with a full stop once it is finished.
class Recorder final : public OutputFormat, public Output {
 public:
  mutable std::array<std::string, 3> parts;

 private:
  struct RecordedPart final : Part {
    explicit RecordedPart(std::string& recorded) : text(recorded) {}
    void append(const Chunk& chunk) override {
      if (chunk.bytes.view() == "fail") throw Error("the disk is full");
      text.append(std::any_cast<std::string>(chunk.notes)).append(chunk.bytes.view());
    }
    void finish() override { text += '.'; }
    std::string& text;
  };

  void encode(std::span<const Pair> /*pairs*/, Chunk& /*chunk*/) const override {}
  std::unique_ptr<Part> open(Output& /*output*/, const std::string& name) const override {
    return std::make_unique<RecordedPart>(parts.at(std::stoul(name)));
  }
  std::unique_ptr<OutputFile> create(const std::string& /*name*/) override { return nullptr; }
};

struct Fixture {
  explicit Fixture(OrderedSink::Limits limits) : sink(targets, recorder, overflow, limits) {}

  void submit(const Turn& turn, std::string_view text, bool ends_turn) {
    Chunk chunk;
    chunk.bytes.assign(text);
    chunk.notes = std::to_string(turn.number);
    sink.submit(turn, chunk, ends_turn);
  }

  Recorder recorder;
  std::array<PartTarget, 3> targets{{{&recorder, "0"}, {&recorder, "1"}, {&recorder, "2"}}};
  MemoryFileSystem files;
  shuffle::Store overflow{files, ".", 0, 1};
  OrderedSink sink;
};

TEST_CASE("chunks are written in the order of their turns, in whatever order those end") {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    INFO("seed ", seed);
    support::Random random(seed);
    std::vector<std::pair<Turn, std::vector<std::string>>> turns;
    std::array<std::string, 3> expected;
    for (std::uint32_t part = 0; part < 3; ++part) {
      const auto count = static_cast<std::uint32_t>(1 + random.below(30));
      for (std::uint32_t number = 0; number < count; ++number) {
        auto& chunks =
            turns.emplace_back(Turn{part, number, number + 1 == count}, 1 + random.below(3)).second;
        for (std::string& text : chunks) {
          text = random.one_in(4) ? "" : random.text(300, "xyz");
          if (!text.empty()) expected.at(part) += std::to_string(number) + text;
        }
      }
      expected.at(part) += '.';
    }
    std::ranges::shuffle(turns, std::mt19937_64(seed));

    const std::size_t workers = 1 + random.below(6);
    Fixture fixture({workers, 1 + random.below(300), random.below(2000)});
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
      for (std::size_t i = 0; (i = next++) < turns.size();) {
        for (const std::string& text : turns[i].second)
          fixture.submit(turns[i].first, text, &text == &turns[i].second.back());
      }
    };
    std::vector<std::jthread> threads(workers);
    for (std::jthread& thread : threads) thread = std::jthread(work);
    threads.clear();
    REQUIRE(fixture.recorder.parts == expected);
  }
}

TEST_CASE("the first turn is written at once, and early chunks beyond the limit go to disk") {
  Fixture fixture({1, 100, 1000});
  const std::string text(600, 'x');
  fixture.submit({0, 1}, text, false);
  CHECK(fixture.overflow.spilled_bytes() == 0);
  fixture.submit({0, 1}, text, true);
  CHECK(fixture.overflow.spilled_bytes() == text.size());

  fixture.submit({0, 0, false}, "a", false);
  CHECK(fixture.recorder.parts[0] == "0a");
  fixture.submit({0, 0, false}, "", true);
  CHECK(fixture.recorder.parts[0] == "0a1" + text + "1" + text + ".");
}

TEST_CASE("after a failed write, every worker is told") {
  Fixture fixture({2, 100, 1000});
  CHECK_THROWS_WITH(fixture.submit({0, 0, false}, "fail", true), "the disk is full");
  CHECK_THROWS_WITH(fixture.submit({0, 1}, "x", true), "the disk is full");
}

}  // namespace
