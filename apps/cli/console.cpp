#include "cli/console.hpp"

#include <fmt/format.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/ansicolor_sink.h>
#include <unistd.h>

#include <cstdlib>

#include "cli/phrases.hpp"

namespace sheaf::cli {
namespace {

bool is_terminal(int descriptor) {
  const char* terminal = std::getenv("TERM");  // NOLINT(*-mt-unsafe): sheaf never sets a variable
  return ::isatty(descriptor) == 1 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

spdlog::color_mode colour_mode() {
  const char* no_colour = std::getenv("NO_COLOR");  // NOLINT(*-mt-unsafe): as above
  return no_colour != nullptr && *no_colour != '\0' ? spdlog::color_mode::never
                                                    : spdlog::color_mode::automatic;
}

}  // namespace

Console::Console(const std::string& program) {
  auto sink = std::make_shared<spdlog::sinks::ansicolor_stderr_sink_mt>(colour_mode());
  log_ = std::make_shared<spdlog::logger>(program, std::move(sink));
  log_->set_pattern("%^%n:%$ %v");
  log_->set_level(spdlog::level::debug);
}

void Console::add_flags(Flags& flags) {
  flags.heading("Messages");
  flags.add_switch("-v,--verbose", verbose_,
                   "Log the tasks, the counters and the time of each phase");
  flags.add_switch("-q,--quiet", quiet_, "No progress and no summary");
}

void Console::attach(Options& options, bool prints) {
  options.on_warning = [this](const std::string& message) { warn(message); };
  options.on_log = [this](const std::string& message) { note(message); };
  if (quiet_ || !is_terminal(STDERR_FILENO)) return;
  // Results that go to the same terminal start with the reduce phase, and must not meet the bar.
  options.on_progress = [this, prints](const Progress& progress) {
    if (prints && progress.phase == Progress::Phase::reduce) {
      clear_progress();
    } else {
      show(progress);
    }
  };
}

void Console::detail(std::string_view message) {
  if (!verbose_) return;
  clear_progress();
  log_->debug("{}", printable(message));
}

void Console::note(std::string_view message) {
  clear_progress();
  if (!quiet_) log_->info("{}", printable(message));
}

void Console::warn(std::string_view message) {
  clear_progress();
  log_->warn("warning: {}", printable(message));
}

void Console::error(std::string_view message) {
  clear_progress();
  log_->error("error: {}", printable(message));
}

void Console::show_status(std::string_view text) {
  using namespace std::chrono_literals;
  if (quiet_) return;
  const std::scoped_lock lock(mutex_);
  if (!is_terminal(STDERR_FILENO)) {
    if (Clock::now() - status_logged_ < 5s) return;
    status_logged_ = Clock::now();
    log_->info("{}", printable(text));
    return;
  }
  fmt::print(stderr, "\r{}\x1b[K", text);
  bar_is_shown_ = true;
}

void Console::clear_progress() {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(bar_is_shown_, false)) fmt::print(stderr, "\r\x1b[K");
}

void Console::show(const Progress& progress) {
  using namespace std::chrono_literals;
  constexpr std::size_t width = 24;
  const std::scoped_lock lock(mutex_);
  const Clock::time_point now = Clock::now();
  if (progress.done == 0) phase_started_ = now;
  if (now - started_ < 200ms || progress.done == 0) return;

  const auto done = static_cast<double>(progress.done);
  const double rate = done / std::chrono::duration<double>(now - phase_started_).count();
  std::string line = progress.phase == Progress::Phase::map ? "map   " : "reduce";
  if (progress.total >= progress.done) {
    const double share = done / static_cast<double>(progress.total);
    const auto filled = static_cast<std::size_t>(share * width);
    const auto seconds =
        static_cast<int>(static_cast<double>(progress.total - progress.done) / rate + 1);
    line += fmt::format(" [{:#<{}}{:<{}}] {:3.0f}%  {}:{:02} left", "", filled, "", width - filled,
                        100 * share, seconds / 60, seconds % 60);
  }
  fmt::print(stderr, "\r{}  {}  {}/s\x1b[K", line, human_size(progress.done),
             human_size(static_cast<std::uint64_t>(rate)));
  bar_is_shown_ = true;
}

}  // namespace sheaf::cli
