#include "streaming/child.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/wait.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "sheaf/scan.hpp"

namespace sheaf::streaming {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t read_size = 128 * kib;
constexpr std::size_t longest_error_line = 4 * kib;
constexpr std::size_t most_error_lines = 100;

std::uint64_t count_lines(std::string_view text) { return scanner().count(text, '\n', '\n').first; }

/// A large pipe lets both sides run for long between switches. The kernel may refuse it.
void prepare(const process::Descriptor& own_end, bool is_busy) {
  ::fcntl(own_end.get(), F_SETFL, O_NONBLOCK);
  if (is_busy) ::fcntl(own_end.get(), F_SETPIPE_SZ, static_cast<int>(512 * kib));
}

std::string_view shell_advice(int status) {
  if (status == 126) return " (a script needs chmod +x, or its interpreter's name before it)";
  return status == 127 ? " (a script that is not on PATH needs ./ before its name)" : "";
}

/// GROUP.NAME. The last dot without a backslash before it parts the two, so no two pairs get one
/// name.
std::string counter_name(std::string_view group_and_name) {
  std::string name;
  bool is_in_name = false;
  for (const char letter : group_and_name) {
    if (letter == '\\' || (letter == '.' && is_in_name)) name += '\\';
    is_in_name |= letter == ',';
    name += letter == ',' ? '.' : letter;
  }
  return name;
}

void drop_front(Buffer& buffer, std::size_t count) {
  if (count == 0) return;
  std::memmove(buffer.data(), buffer.data() + count, buffer.size() - count);
  buffer.resize(buffer.size() - count);
  if (buffer.capacity() > mib && buffer.size() <= read_size) {  // A long line is over.
    Buffer smaller;
    smaller.assign(buffer.view());
    buffer.swap(smaller);
  }
}

}  // namespace

Child::Child(std::string title,
             const std::function<process::Process(const process::Streams&)>& start,
             const ChildRules& rules, Task task, OnOutput on_output)
    : title_(std::move(title)),
      rules_(rules),
      task_(task),
      on_output_(std::move(on_output)),
      process_(start(
          {to_child_.reading.get(), from_child_.writing.get(), errors_of_child_.writing.get()})) {
  from_child_.writing.close();
  errors_of_child_.writing.close();
  prepare(to_child_.writing, true);
  prepare(from_child_.reading, true);
  prepare(errors_of_child_.reading, false);
}

void Child::fail(const std::string& what) {
  while (drain(errors_of_child_.reading, errors_) && errors_.size() < mib) {
  }
  take_errors(true);
  std::string message = title_ + " " + what;
  if (const std::string input = describe_last_input(); !input.empty()) message += ". " + input;
  if (!last_errors_.empty()) {
    const std::size_t shown =
        unlogged_ > 0 ? unlogged_ : std::min<std::size_t>(last_errors_.size(), 10);
    message += fmt::format(". Its standard error ends:\n  {}",
                           fmt::join(last_errors_.end() - static_cast<std::ptrdiff_t>(shown),
                                     last_errors_.end(), "\n  "));
  }
  throw JobError(message);
}

std::uint64_t Child::lines_fed() {
  const std::string_view added = input_.view().substr(std::exchange(counted_, input_.size()));
  bytes_fed_ += added.size();
  return lines_fed_ += count_lines(added);
}

/// What is still in the pipe shows how far it has read. It may have been anywhere in its own
/// buffer.
std::string Child::describe_last_input() {
  constexpr std::uint64_t usual_buffer = 16 * kib;
  if (!feed_log || lines_fed() == 0) return "";
  std::uint64_t unread = count_lines(input_.view().substr(written_));
  prepare(to_child_.reading, false);
  for (Buffer rest; drain(to_child_.reading, rest); rest.clear())
    unread += count_lines(rest.view());
  const std::uint64_t last = lines_fed_ - std::min(unread, lines_fed_);
  return feed_log->describe(last - std::min(last, usual_buffer * lines_fed_ / bytes_fed_), last);
}

void Child::log_errors(std::size_t kept) {
  for (; unlogged_ > kept; --unlogged_) {
    if (rules_.log) rules_.log(last_errors_[last_errors_.size() - unlogged_]);
  }
}

void Child::reap() {
  try {
    process_.receive();
  } catch (const SystemError& error) {
    throw JobError(title_ + ": " + error.what());
  }
  const int status = process_.status.value_or(0);
  if (WIFSIGNALED(status) && rules_.exit_status_counts) {
    fail(fmt::format("died of signal {} ({})", WTERMSIG(status), ::sigdescr_np(WTERMSIG(status))));
  }
  if (status != 0 && rules_.exit_status_counts)
    fail(fmt::format("exited with status {}{}", WEXITSTATUS(status),
                     shell_advice(WEXITSTATUS(status))));
}

/// Reads once, and says whether that gave anything.
bool Child::drain(process::Descriptor& from, Buffer& into) {
  if (!from.is_open()) return false;
  const std::size_t held = into.size();
  const ssize_t count = ::read(from.get(), into.extend(read_size), read_size);
  into.resize(held + static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
  if (count < 0 && errno != EAGAIN && errno != EINTR) throw SystemError("read from", title_, errno);
  if (count == 0) from.close();
  return count > 0;
}

void Child::take_output(bool is_last) {
  const std::size_t last_end = output_.view().substr(searched_).rfind('\n');
  std::size_t whole = last_end == std::string_view::npos ? 0 : searched_ + last_end + 1;
  if (is_last) whole = output_.size();
  try {
    if (whole > 0 || is_last) on_output_(output_.view().substr(0, whole), is_last);
  } catch (const Malformed& fault) {
    fail(fmt::format("printed what --prints does not allow, at {}", fault.what()));
  }
  drop_front(output_, whole);
  searched_ = output_.size();
  if (output_.size() + read_size > rules_.longest_line) {
    fail(fmt::format("printed a line that is longer than the limit of {} MiB{}",
                     rules_.longest_line / mib,
                     rules_.longest_line < max_record_size ? ", which grows with --memory" : ""));
  }
  if (output_.size() > read_size) task_.reserve(output_.size());
}

void Child::take_errors(bool is_last) {
  std::string_view rest = errors_.view();
  while (!rest.empty()) {
    const std::size_t end = rest.substr(0, longest_error_line).find('\n');
    if (end == std::string_view::npos && !is_last && rest.size() < longest_error_line) break;
    const std::string_view line = rest.substr(0, std::min(end, longest_error_line));
    rest.remove_prefix(line.size() + (end == std::string_view::npos ? 0 : 1));
    take_error_line(line.ends_with('\r') ? line.substr(0, line.size() - 1) : line);
  }
  drop_front(errors_, errors_.size() - rest.size());
}

void Child::take_error_line(std::string_view line) {
  if (line.starts_with(rules_.reporter_prefix)) {
    std::string_view report = line.substr(rules_.reporter_prefix.size());
    if (report.starts_with("status:")) return;
    if (report.starts_with("counter:") && std::ranges::count(report, ',') == 2) {
      report = report.substr(0, report.find_last_not_of(" \t") + 1)
                   .substr(std::string_view("counter:").size());
      const std::size_t comma = report.rfind(',');
      const std::string_view digits =
          report.substr(comma + (report.substr(comma).starts_with(",+") ? 2 : 1));
      std::int64_t amount = 0;
      if (const auto parsed = std::from_chars(digits.begin(), digits.end(), amount);
          parsed.ec == std::errc() && parsed.ptr == digits.end()) {
        task_.count(counter_name(report.substr(0, comma)), amount);
        return;
      }
    }
  }
  log_errors(most_error_lines - 1);
  if (last_errors_.size() == most_error_lines) last_errors_.pop_front();
  last_errors_.emplace_back(line);
  if (unlogged_++ == 0) unlogged_since_ = Clock::now();
}

void Child::serve(bool wants_to_write) {
  // Programs write a few kilobytes at a time. Waking for each would cost more than reading it.
  const bool naps = std::exchange(is_trickling_, false);
  std::array<pollfd, 4> watched{
      {{wants_to_write && !naps ? to_child_.writing.get() : -1, POLLOUT, 0},
       {from_child_.reading.get(), static_cast<short>(naps ? 0 : POLLIN), 0},
       {errors_of_child_.reading.get(), POLLIN, 0},
       {process_.descriptor(), POLLIN, 0}}};
  ::poll(watched.data(), watched.size(), naps ? 1 : 100);

  if (naps || watched[1].revents != 0) {
    const std::size_t held = output_.size();
    if (drain(from_child_.reading, output_)) {
      is_trickling_ = output_.size() - held < read_size;
      take_output(false);
    }
  }
  if (watched[2].revents != 0 && drain(errors_of_child_.reading, errors_)) take_errors(false);
  if (watched[3].revents != 0) reap();
  task_.stop_if_cancelled();
  if (unlogged_ > 0 && Clock::now() - unlogged_since_ > 500ms) log_errors(0);
  check_time();
}

void Child::check_time() {
  const Clock::time_point now = Clock::now();
  const Clock::duration step =
      std::min<Clock::duration>(now - std::exchange(last_served_, now), 200ms);
  running_ += step;
  if (process_.status) lingering_ += step;
  if (process_.status && !from_child_.reading.is_open()) return;

  if (rules_.timeout > 0 && running_ > std::chrono::duration<double>(rules_.timeout))
    fail(fmt::format("timed out after {} s (--task-timeout)", rules_.timeout));
  // Such a process might print for ever, or never: neither waiting nor going on would be safe.
  if (lingering_ > 3s)
    fail(
        "exited, but left a process that holds its standard output; wait for that, or redirect its "
        "output");
}

/// A child that has exited well, as `head` does, wants no more.
void Child::send() {
  if (feed_log) lines_fed();
  while (written_ < input_.size() && !process_.status) {
    const std::string_view rest = input_.view().substr(written_);
    const ssize_t count = ::write(to_child_.writing.get(), rest.data(), rest.size());
    if (count < 0 && errno != EAGAIN && errno != EINTR)
      throw SystemError("write to", title_, errno);
    written_ += static_cast<std::size_t>(std::max<ssize_t>(count, 0));
    if (written_ < input_.size()) serve(true);
  }
  counted_ = written_ = 0;
  drop_front(input_, input_.size());
}

void Child::finish() {
  send();
  to_child_.writing.close();
  while (!process_.status || from_child_.reading.is_open()) serve(false);
  take_output(true);
  for (std::size_t reads = 0; reads < 8 && drain(errors_of_child_.reading, errors_); ++reads)
    take_errors(false);
  take_errors(true);

  reap();
  log_errors(0);
  for (std::string& fact : process_.facts) task_.depends_on(std::move(fact));
  if (!process_.blind_spot.empty()) rules_.on_blind_spot(task_, process_.blind_spot);
}

}  // namespace sheaf::streaming
