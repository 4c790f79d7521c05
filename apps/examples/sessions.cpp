// A mapper with state. Each directory holds one site's log, in time order across its files, with
// lines of "SECONDS USER". A session ends after a gap with no request.

#include <charconv>
#include <map>

#include "sheaf/main.hpp"

namespace {

class Sessions {
 public:
  static constexpr bool whole_directory = true;

  struct Settings {
    std::int64_t gap = 1800;
    void declare(sheaf::Flags& flags) {
      flags.add("--gap", "SECONDS", gap, "The pause that ends a session. Default: 1800");
    }
  };

  using Emit = sheaf::Emit<std::tuple<std::string, std::string, std::int64_t>, std::int64_t>;

  explicit Sessions(const Settings& settings) : gap_(settings.gap) {}

  void map(std::string_view line, Emit& emit) {
    std::int64_t time = 0;
    const auto [end, error] = std::from_chars(line.begin(), line.end(), time);
    if (error != std::errc() || end == line.end()) throw sheaf::Error("expected SECONDS USER");
    const std::string user(end + 1, line.end());

    Session& session = open_.try_emplace(user, Session{time, time}).first->second;
    if (time - session.last > gap_) close(user, std::exchange(session, {time, time}), emit);
    session.last = time;
    ++session.requests;
  }

  void finish(Emit& emit) const {
    for (const auto& [user, session] : open_) close(user, session, emit);
  }

 private:
  struct Session {
    std::int64_t start = 0;
    std::int64_t last = 0;
    std::int64_t requests = 0;
  };

  static void close(const std::string& user, const Session& session, Emit& emit) {
    emit({emit.task().directory(), user, session.start}, session.requests);
    emit.task().count("SESSIONS");
  }

  std::int64_t gap_;
  std::map<std::string, Session> open_;
};

}  // namespace

int main(int argc, char** argv) {
  return sheaf::main(argc, argv, {sheaf::job<Sessions>("sessions")});
}
