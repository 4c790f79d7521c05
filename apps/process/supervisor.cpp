// A request is one message on the control socket: a byte that says whether to trace, and five
// descriptors. They are the three streams, the channel for reports, and a file with the command.

#include "process/supervisor.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <charconv>
#include <csignal>
#include <cstring>
#include <map>
#include <ranges>

#include "process/report.hpp"
#include "process/tracer.hpp"

namespace sheaf::process {
namespace {

using Passed = std::array<int, 5>;

class Request {
 public:
  Request() {
    message_.msg_iov = &data_;
    message_.msg_iovlen = 1;
    message_.msg_control = control_.data();
    message_.msg_controllen = control_.size();
  }
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;
  ~Request() = default;

  bool send(int socket, const Passed& passed) {
    cmsghdr* const header = CMSG_FIRSTHDR(&message_);
    header->cmsg_len = CMSG_LEN(sizeof passed);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(header), passed.data(), sizeof passed);
    return TEMP_FAILURE_RETRY(::sendmsg(socket, &message_, MSG_NOSIGNAL)) > 0;
  }

  /// False once the other end is closed.
  bool receive(int socket, Passed& passed) {
    if (::recvmsg(socket, &message_, MSG_CMSG_CLOEXEC) <= 0 ||
        (message_.msg_flags & MSG_CTRUNC) != 0)
      return false;
    std::memcpy(passed.data(), CMSG_DATA(CMSG_FIRSTHDR(&message_)), sizeof passed);
    return true;
  }

  bool is_traced = false;

 private:
  iovec data_{&is_traced, sizeof is_traced};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(Passed))> control_{};
  msghdr message_{};
};

std::pair<Descriptor, Descriptor> socket_pair(int type) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw SystemError("make", "a socket", errno);
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

std::vector<int> numbers_in(const std::string& directory) {
  std::vector<int> numbers;
  for (const std::string& name : native_file_system().open_directory(directory)->names()) {
    if (int number = 0;
        std::from_chars(name.data(), name.data() + name.size(), number).ec == std::errc())
      numbers.push_back(number);
  }
  return numbers;
}

/// Closes what exec would: a fork must not hold the pipes and locks of other threads open.
void close_private_descriptors(const std::vector<Descriptor>& kept) {
  for (const int number : numbers_in("/proc/self/fd")) {
    if (std::ranges::count(kept, number, &Descriptor::get) == 0 &&
        (::fcntl(number, F_GETFD) & FD_CLOEXEC) != 0)
      ::close(number);
  }
}

/// Each child that dies leaves its own children to this process, until none is left.
void kill_descendants() {
  const auto is_child = [](idtype_t type, int id) {
    siginfo_t unused{};
    return ::waitid(type, static_cast<id_t>(id), &unused, WEXITED | WNOHANG | WNOWAIT) == 0;
  };
  for (bool has_killed = true; has_killed && is_child(P_ALL, 0);) {
    std::vector<int> killed = numbers_in("/proc");
    std::erase_if(killed, [&](int id) { return !is_child(P_PID, id) || ::kill(id, SIGKILL) != 0; });
    for (const int id : killed) ::waitpid(id, nullptr, 0);
    has_killed = !killed.empty();
  }
}

/// Starts the commands that one control socket asks for.
class Server {
 public:
  Server(int control, const FileFacts& facts) : control_(control), facts_(facts) {
    sigset_t signals;
    ::sigemptyset(&signals);
    ::sigaddset(&signals, SIGCHLD);
    exits_ = Descriptor(::signalfd(-1, &signals, SFD_CLOEXEC));
  }

  void serve() {
    for (std::vector<pollfd> watched; exits_.is_open();) {
      watched = {{control_, POLLIN, 0}, {exits_.get(), POLLIN, 0}};
      for (const auto& [id, child] : children_)
        watched.push_back({child.is_killed ? -1 : child.channel.get(), POLLIN, 0});
      ::poll(watched.data(), watched.size(), -1);

      // A worker never writes to a channel; it only ends it.
      for (std::size_t i = 2; auto& [id, child] : children_) {
        if (watched[i++].revents == 0) continue;
        ::kill(id, SIGKILL);
        child.is_killed = true;
      }
      if (watched[1].revents != 0) reap();
      if (watched[0].revents != 0 && !start()) return;
    }
  }

 private:
  struct Running {
    Descriptor channel;
    bool is_killed = false;
  };

  static void tell(const Descriptor& channel, const Report& report) {
    Buffer bytes;
    report.append_to(bytes);
    send_reports(channel.get(), bytes.view());
  }

  void reap() {
    signalfd_siginfo unused{};
    if (::read(exits_.get(), &unused, sizeof unused) < 0) return;
    int status = 0;
    for (pid_t id = 0; (id = ::waitpid(-1, &status, WNOHANG)) > 0;) {
      if (const auto child = children_.extract(id))
        tell(child.mapped().channel, {Report::Kind::ended, status});
    }
  }

  bool start() {
    Request request;
    Passed passed{};
    if (!request.receive(control_, passed)) return false;
    const std::array closed{Descriptor(passed[0]), Descriptor(passed[1]), Descriptor(passed[2]),
                            Descriptor(passed[4])};
    const Streams streams{passed[0], passed[1], passed[2]};
    Descriptor channel(passed[3]);

    try {
      std::string bytes(static_cast<std::size_t>(::lseek(passed[4], 0, SEEK_END)), '\0');
      if (::pread(passed[4], bytes.data(), bytes.size(), 0) < 0)
        throw SystemError("read", "a command", errno);
      const auto command = decode<Command>(bytes);
      if (request.is_traced)
        tell(channel, {Report::Kind::started});  // Before the tracer can write.
      const pid_t id = request.is_traced ? start_tracer(command, streams, channel.get())
                                         : spawn(command, streams);
      if (!request.is_traced) tell(channel, {Report::Kind::started});
      children_[id] = {std::move(channel)};
    } catch (const SystemError& error) {
      tell(channel, {Report::Kind::not_started, error.code()});
    }
    return true;
  }

  pid_t start_tracer(const Command& command, const Streams& streams, int channel) {
    const pid_t id = ::fork();
    if (id < 0) throw SystemError("start", "a tracer", errno);
    if (id > 0) return id;
    ::close(control_);
    children_.clear();
    trace(command, streams, facts_, channel);
  }

  int control_;
  const FileFacts& facts_;
  Descriptor exits_;
  std::map<pid_t, Running> children_;
};

[[noreturn]] void supervise(std::vector<Descriptor> controls, const FileFacts& facts,
                            const std::string& directory) {
  try {
    sigset_t signals;
    ::sigfillset(&signals);
    ::pthread_sigmask(SIG_SETMASK, &signals, nullptr);
    std::signal(SIGCHLD, SIG_DFL);
    ::setpgid(0, 0);  // Away from the terminal's signals.
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    ::prctl(PR_SET_NAME, "supervisor");
    close_private_descriptors(controls);

    // Starting a command blocks until it has a core, so one server alone would leave cores idle.
    for (; controls.size() > 1; controls.pop_back()) {
      if (::fork() != 0) continue;
      const Descriptor control = std::move(controls.back());
      controls.clear();
      Server(control.get(), facts).serve();
      ::_exit(0);
    }
    Server(controls.front().get(), facts).serve();
    kill_descendants();
    if (!directory.empty()) native_file_system().remove_all(directory);
  } catch (...) {
    ::kill(-::getpid(), SIGKILL);  // At least those that have stayed in its group.
  }
  ::_exit(0);
}

}  // namespace

Process::~Process() {
  if (status || !channel_.is_open()) return;
  // It must be dead before its input is closed, or it would take that for the whole input.
  ::shutdown(channel_.get(), SHUT_WR);
  std::array<char, 4 * kib> unused{};
  while (TEMP_FAILURE_RETRY(::read(channel_.get(), unused.data(), unused.size())) > 0) {
  }
}

void Process::receive() {
  std::array<char, 16 * kib> block;  // NOLINT(*-member-init): filled as far as it is used
  while (channel_.is_open()) {
    const ssize_t count = ::recv(channel_.get(), block.data(), block.size(), MSG_DONTWAIT);
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) break;
    if (count <= 0) channel_.close();
    if (count > 0) received_.append({block.data(), static_cast<std::size_t>(count)});
  }

  constexpr std::size_t header = sizeof(std::uint32_t);
  std::string_view rest = received_.view();
  for (std::size_t size = 0;
       rest.size() >= header &&
       (size = load_big_endian<std::uint32_t>(rest.data())) <= rest.size() - header;
       rest.remove_prefix(header + size)) {
    auto report = decode<Report>(rest.substr(header, size));
    switch (report.kind) {
      case Report::Kind::started:
        break;
        // A tracer tells of the command's end before the supervisor tells of the tracer's.
      case Report::Kind::ended: status = status.value_or(report.number); break;
      case Report::Kind::not_started: throw SystemError("start", name_, report.number);
      case Report::Kind::fact: facts.push_back(std::move(report.text)); break;
      case Report::Kind::blind_spot: blind_spot = std::move(report.text);
    }
  }
  received_.assign(std::string(rest));
  if (!status && !channel_.is_open()) throw SystemError("keep track of", name_, ECHILD);
}

Supervisor::Supervisor(const FileFacts& facts, const std::string& directory, std::size_t threads) {
  constexpr std::size_t most_servers = 8;
  std::vector<Descriptor> other_ends;
  while (controls_.size() < std::min(threads, most_servers)) {
    auto [own_end, other_end] = socket_pair(SOCK_SEQPACKET);
    controls_.push_back(std::move(own_end));
    other_ends.push_back(std::move(other_end));
  }
  id_ = ::fork();
  if (id_ < 0) throw SystemError("start", "a process", errno);
  if (id_ == 0) supervise(std::move(other_ends), facts, directory);
}

Supervisor::~Supervisor() {
  // Unlike closing, this does not wait for the copies that a fork of this process holds.
  for (const Descriptor& control : controls_ | std::views::reverse)
    ::shutdown(control.get(), SHUT_RDWR);
  TEMP_FAILURE_RETRY(::waitpid(id_, nullptr, 0));
}

Process Supervisor::start(const Command& command, const Streams& streams, bool is_traced) const {
  auto [own_end, other_end] = socket_pair(SOCK_STREAM);
  Buffer scratch;
  const std::string_view bytes = encode<Command>(command, scratch);
  const Descriptor file(::memfd_create("command", MFD_CLOEXEC));

  const Descriptor& control =
      controls_[static_cast<std::size_t>(tbb::this_task_arena::current_thread_index()) %
                controls_.size()];
  Request request;
  request.is_traced = is_traced;
  if (!file.is_open() || ::write(file.get(), bytes.data(), bytes.size()) != std::ssize(bytes) ||
      !request.send(control.get(),
                    {streams[0], streams[1], streams[2], other_end.get(), file.get()})) {
    throw SystemError("start", command.arguments.front(), errno);
  }
  // With this thread asleep, the kernel gives the command its core and not a busy one.
  pollfd answer{own_end.get(), POLLIN, 0};
  other_end.close();
  ::poll(&answer, 1, -1);
  return {std::move(own_end), command.arguments.front()};
}

bool Supervisor::can_trace() const {
  const Pipe unused;
  Process process = start({{"/bin/sh", "-c", ":"}, {}},
                          {unused.reading.get(), unused.writing.get(), unused.writing.get()}, true);
  while (!process.status) {
    pollfd request{process.descriptor(), POLLIN, 0};
    ::poll(&request, 1, -1);
    process.receive();
  }
  return process.status == 0 && !process.facts.empty() && process.blind_spot.empty();
}

}  // namespace sheaf::process
