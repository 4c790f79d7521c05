// A seccomp filter stops a process at the calls that take a path, and ptrace reads their arguments.
// All other calls run at full speed. A seccomp listener would need no ptrace, but there a signal
// can make a waiting open or stat fail with EINTR, which shells do not expect.

#include "process/tracer.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/user.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <filesystem>

#include "process/access_log.hpp"
#include "process/descriptor.hpp"
#include "process/report.hpp"

namespace sheaf::process {
namespace {

constexpr int none = -1;
constexpr int failed_status = 127;
constexpr std::uint32_t first_x32_call = 0x40000000;

enum class Use : std::uint8_t {
  examine,
  open,
  open_how,
  create,
  execute,
  make_directory,
  connect,
  hide
};

/// A system call, and the places of its arguments.
struct Call {
  std::uint32_t number;
  Use use;
  int path = 0;
  int directory = none;
  int flags = none;
};

constexpr auto calls = std::to_array<Call>({
    {SYS_openat, Use::open, 1, 0, 2},
    {SYS_newfstatat, Use::examine, 1, 0, 3},
    {SYS_statx, Use::examine, 1, 0, 2},
    {SYS_open, Use::open, 0, none, 1},
    {SYS_openat2, Use::open_how, 1, 0, 2},
    {SYS_creat, Use::create},
    {SYS_stat, Use::examine},
    {SYS_lstat, Use::examine},
    {SYS_access, Use::examine},
    {SYS_faccessat, Use::examine, 1, 0},
    {SYS_faccessat2, Use::examine, 1, 0},
    {SYS_readlink, Use::examine},
    {SYS_readlinkat, Use::examine, 1, 0},
    {SYS_getxattr, Use::examine},
    {SYS_lgetxattr, Use::examine},
    {SYS_chdir, Use::examine},
    {SYS_link, Use::examine},
    {SYS_linkat, Use::examine, 1, 0},
    {SYS_rename, Use::examine},
    {SYS_renameat, Use::examine, 1, 0},
    {SYS_renameat2, Use::examine, 1, 0},
    {SYS_execve, Use::execute},
    {SYS_execveat, Use::execute, 1, 0},
    {SYS_mkdir, Use::make_directory},
    {SYS_mkdirat, Use::make_directory, 1, 0},
    {SYS_connect, Use::connect, 1},
    {SYS_sendto, Use::connect, 4},
    {SYS_mount, Use::hide},
    {SYS_move_mount, Use::hide},
    {SYS_chroot, Use::hide},
    {SYS_pivot_root, Use::hide},
    {SYS_setns, Use::hide},
    {SYS_open_by_handle_at, Use::hide},
});

bool install_filter() {
  std::vector<sock_filter> program;
  const auto load = [&](std::size_t offset) {
    program.push_back({BPF_LD | BPF_W | BPF_ABS, 0, 0, static_cast<std::uint32_t>(offset)});
  };
  const auto answer = [&](std::uint32_t action) {
    program.push_back({BPF_RET | BPF_K, 0, 0, action});
  };
  const auto branch = [&](std::uint16_t test, std::uint32_t value, std::uint8_t if_true,
                          std::uint8_t if_false) {
    program.push_back(
        {static_cast<std::uint16_t>(BPF_JMP | test | BPF_K), if_true, if_false, value});
  };

  load(offsetof(seccomp_data, arch));
  branch(BPF_JEQ, AUDIT_ARCH_X86_64, 1, 0);
  answer(SECCOMP_RET_TRACE);
  load(offsetof(seccomp_data, nr));
  branch(BPF_JGE, first_x32_call, 0, 1);
  answer(SECCOMP_RET_TRACE);
  // A ring opens files unseen. Programs do without, as on an older kernel.
  branch(BPF_JEQ, SYS_io_uring_setup, 0, 1);
  answer(SECCOMP_RET_ERRNO | ENOSYS);

  for (const Call& call : calls) {
    if (call.use == Use::examine && call.flags != none) {  // This is how the C library does fstat.
      branch(BPF_JEQ, call.number, 0, 4);
      load(offsetof(seccomp_data, args) +
           sizeof(std::uint64_t) * static_cast<std::size_t>(call.flags));
      branch(BPF_JSET, AT_EMPTY_PATH, 0, 1);
      answer(SECCOMP_RET_ALLOW);
    } else {
      branch(BPF_JEQ, call.number, 0, 1);
    }
    answer(SECCOMP_RET_TRACE);
  }
  answer(SECCOMP_RET_ALLOW);

  const sock_fprog whole{static_cast<unsigned short>(program.size()), program.data()};
  return ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         ::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &whole) ==
             0;
}

/// A process that is stopped at a system call.
class Stop {
 public:
  Stop(pid_t id, AccessLog& log) : id_(id), log_(log) {}

  void note() {
    if (::ptrace(PTRACE_GET_SYSCALL_INFO, id_, sizeof info_, &info_) <= 0) {
      if (errno != ESRCH) log_.note_blind_spot("makes calls that this kernel does not show");
      return;
    }
    const auto* const call = std::ranges::find(calls, info_.seccomp.nr, &Call::number);
    if (info_.arch != AUDIT_ARCH_X86_64 || info_.seccomp.nr >= first_x32_call) {
      log_.note_blind_spot("runs a 32-bit program");
    } else if (call == calls.end()) {
      return;  // The command has a filter of its own.
    } else if (call->use == Use::hide) {
      log_.note_blind_spot("changes what its paths lead to");
    } else if (call->use == Use::connect) {
      note_address(argument(call->path), argument(call->path + 1));
    } else if (const std::string path = read_text(argument(call->path)); !path.empty()) {
      note_path(*call, absolute(path, call->directory == none
                                          ? AT_FDCWD
                                          : static_cast<int>(argument(call->directory))));
    }
  }

 private:
  std::uint64_t argument(int place) const { return info_.seccomp.args[place]; }

  /// Returns how many bytes were there.
  std::size_t read(std::uint64_t address, void* to, std::size_t size) {
    const iovec local{to, size};
    const iovec remote{std::bit_cast<void*>(address), size};
    const ssize_t count = ::process_vm_readv(id_, &local, 1, &remote, 1, 0);
    if (count < 0 && errno != EFAULT && errno != ESRCH) log_.note_blind_spot("hides its memory");
    return static_cast<std::size_t>(std::max<ssize_t>(count, 0));
  }

  /// A read may not pass the end of a page, since the next one need not exist.
  std::string read_text(std::uint64_t address) {
    constexpr std::size_t page = 4 * kib;
    std::string text;
    for (std::array<char, 256> block{}; text.size() < PATH_MAX;) {
      const std::uint64_t next = address + text.size();
      const std::size_t count =
          read(next, block.data(), std::min(block.size(), page - next % page));
      const std::size_t size = ::strnlen(block.data(), count);
      text.append(block.data(), size);
      if (size < count || count == 0) break;
    }
    return text;
  }

  /// Without "." parts. A ".." stays, since a link may stand before it.
  std::string absolute(const std::string& path, int directory) {
    namespace fs = std::filesystem;
    fs::path whole;
    if (!path.starts_with('/')) {
      std::error_code error;
      whole =
          fs::read_symlink(directory == AT_FDCWD ? fmt::format("/proc/{}/cwd", id_)
                                                 : fmt::format("/proc/{}/fd/{}", id_, directory),
                           error);
      if (error && directory == AT_FDCWD) log_.note_blind_spot("hides its working directory");
      if (!whole.is_absolute()) return "";
    }
    for (const fs::path& part : fs::path(path)) {
      if (part != "." && !part.empty()) whole /= part;
    }
    return log_.follow(whole, id_);
  }

  void note_path(const Call& call, const std::string& path) {
    if (path.empty()) return;
    std::uint64_t flags = O_WRONLY | O_TRUNC;
    if (call.use == Use::open) flags = argument(call.flags);
    if (call.use == Use::open_how) read(argument(call.flags), &flags, sizeof flags);

    if (call.use == Use::examine) {
      log_.examine(path);
    } else if (call.use == Use::execute) {
      log_.execute(path);
    } else if (call.use != Use::make_directory) {
      log_.open(path, flags);
    } else if (!log_.make_directory(path)) {
      ::ptrace(PTRACE_POKEUSER, id_, offsetof(user_regs_struct, orig_rax), -1L);  // No such call.
    }
  }

  void note_address(std::uint64_t address, std::uint64_t size) {
    sockaddr_un local{};
    if (address == 0 || read(address, &local, std::min(size, sizeof local - 1)) == 0) return;
    if (local.sun_family == AF_UNIX && local.sun_path[0] != '\0') {
      log_.connect(absolute(local.sun_path, AT_FDCWD));
    } else if (local.sun_family != AF_NETLINK && local.sun_family != AF_UNSPEC) {
      log_.note_blind_spot("talks to a server");
    }
  }

  pid_t id_;
  AccessLog& log_;
  __ptrace_syscall_info info_{};
};

pid_t start(const Command& command, const Streams& streams) {
  Pipe seized;
  const pid_t id = ::fork();
  if (id == 0) {
    seized.writing.close();
    char go = 0;
    if (::read(seized.reading.get(), &go, 1) == 1 && install_filter()) execute(command, streams);
    ::dprintf(STDERR_FILENO, "%s\n", SystemError("start", command.arguments.front(), errno).what());
    ::_exit(failed_status);
  }

  constexpr long options = PTRACE_O_TRACESECCOMP | PTRACE_O_EXITKILL | PTRACE_O_TRACEFORK |
                           PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE;
  if (id < 0 || ::ptrace(PTRACE_SEIZE, id, nullptr, options) != 0 ||
      ::write(seized.writing.get(), "", 1) != 1)
    throw SystemError("trace", command.arguments.front(), errno);
  for (const int stream : streams) ::close(stream);
  return id;
}

void follow(pid_t command, AccessLog& log, int channel) {
  bool has_ended = false;
  int status = 0;
  for (pid_t id = 0; (id = ::waitpid(-1, &status, __WALL)) > 0;) {
    const int event = status >> 16;
    if (!WIFSTOPPED(status) && id == command) {
      Report{Report::Kind::ended, status}.append_to(log.reports);
      has_ended = true;
    } else if (event == PTRACE_EVENT_SECCOMP) {
      Stop(id, log).note();
    }
    // Once the command has ended, the worker may finish at any moment.
    if (has_ended || log.reports.size() >= 64 * kib) {
      send_reports(channel, log.reports.view());
      log.reports.clear();
    }

    if (!WIFSTOPPED(status)) continue;
    const bool is_paused = event == PTRACE_EVENT_STOP && WSTOPSIG(status) != SIGTRAP;
    ::ptrace(is_paused ? PTRACE_LISTEN : PTRACE_CONT, id, nullptr,
             event == 0 ? long{WSTOPSIG(status)} : 0L);
  }
}

}  // namespace

void trace(const Command& command, const Streams& streams, const FileFacts& facts, int channel) {
  try {
    AccessLog log(
        facts, native_file_system().resolve(command.directory.empty() ? "." : command.directory));
    follow(start(command, streams), log, channel);
    ::_exit(0);
  } catch (...) {
    ::_exit(failed_status);
  }
}

}  // namespace sheaf::process
