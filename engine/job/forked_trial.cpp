
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <tbb/global_control.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "sheaf/bytes.hpp"
#include "sheaf/error.hpp"
#include "sheaf/program.hpp"

namespace sheaf {
namespace {

enum Status : std::uint8_t { returned = 0, threw = 71, misused = 72 };

[[noreturn]] void be_child(const std::function<std::string()>& body, int pipe) {
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  // A test framework's handlers would report a crash here as their own.
  for (const int signal : {SIGSEGV, SIGABRT, SIGFPE, SIGILL, SIGBUS}) std::signal(signal, SIG_DFL);
  Status status = threw;
  std::string text = "the job threw something that is not a std::exception";
  try {
    text = body();
    status = returned;
  } catch (const UsageError& error) {
    text = error.what();
    status = misused;
  } catch (const std::exception& error) {
    text = error.what();
  } catch (...) {
    status = threw;
  }
  std::FILE* stream = ::fdopen(pipe, "w");
  const bool is_sent = stream != nullptr &&
                       std::fwrite(text.data(), 1, text.size(), stream) == text.size() &&
                       std::fflush(stream) == 0;
  ::_exit(is_sent ? status : 1);
}

std::string read_until_end(int pipe, pid_t child, const Options& options) {
  std::string text;
  std::array<char, 16 * kib> block{};
  for (bool is_told = false;;) {
    if (options.is_cancelled() && !std::exchange(is_told, true)) ::kill(child, SIGTERM);
    pollfd request{pipe, POLLIN, 0};
    if (::poll(&request, 1, 100) <= 0) continue;
    const ssize_t count = ::read(pipe, block.data(), block.size());
    if (count == 0 || (count < 0 && errno != EINTR)) return text;
    if (count > 0) text.append(block.data(), static_cast<std::size_t>(count));
  }
}

double seconds_of(timeval time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

}  // namespace

TrialResult Program::run_trial(const std::function<std::string()>& trial,
                               const Options& options) const {
  // Threads do not survive a fork, so TBB must have none that it would count on.
  tbb::task_scheduler_handle scheduler{tbb::attach{}};
  tbb::finalize(scheduler, std::nothrow);
  std::fflush(nullptr);

  std::array<int, 2> pipe{};
  if (::pipe2(pipe.data(), O_CLOEXEC) != 0) throw SystemError("make", "a pipe", errno);
  const pid_t child = ::fork();
  if (child == 0) be_child(trial, pipe[1]);
  const int code = errno;
  ::close(pipe[1]);
  TrialResult result;
  if (child > 0) result.output = read_until_end(pipe[0], child, options);
  ::close(pipe[0]);
  if (child < 0) throw SystemError("start", "a trial process", code);

  int status = 0;
  rusage usage{};
  TEMP_FAILURE_RETRY(::wait4(child, &status, 0, &usage));
  options.stop_if_cancelled();
  result.cpu_seconds = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
  result.peak_bytes = static_cast<std::uint64_t>(usage.ru_maxrss) * kib;
  result.is_usage_error = WIFEXITED(status) && WEXITSTATUS(status) == misused;
  if (WIFSIGNALED(status)) {
    result.failure = std::string("the job died: ") + ::sigdescr_np(WTERMSIG(status));
  } else if (WEXITSTATUS(status) != returned || result.output.empty()) {
    result.failure =
        result.output.empty() ? "the job ended its process" : std::exchange(result.output, {});
  }
  return result;
}

}  // namespace sheaf
