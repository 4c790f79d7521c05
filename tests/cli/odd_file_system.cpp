// Loaded with LD_PRELOAD, it gives a local disk one habit of a network or FUSE file system. The
// variable ODD_FILE_SYSTEM names the habit.

#include <dlfcn.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <string_view>

namespace {

bool has_habit(std::string_view name) {
  const char* habit = std::getenv("ODD_FILE_SYSTEM");  // NOLINT(*-mt-unsafe): nothing sets it
  return habit != nullptr && habit == name;
}

template <class Function>
Function* real(const char* name) {
  return reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, name));
}

int renumber(int result, struct stat* found) {
  static std::atomic<ino_t> next = 1;
  if (has_habit("one-inode")) found->st_ino = 256;
  if (has_habit("changing-inodes")) found->st_ino = next++;
  return result;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved
extern "C" int fstat(int descriptor, struct stat* found) noexcept {
  return renumber(real<decltype(fstat)>("fstat")(descriptor, found), found);
}

extern "C" int fstatat(int directory, const char* path, struct stat* found, int flags) noexcept {
  static std::atomic<bool> was_missing = false;
  const bool is_cached =
      has_habit("caches-missing") && std::string_view(path).ends_with("/committed");
  const int result = real<decltype(fstatat)>("fstatat")(directory, path, found, flags);
  if (!is_cached || (result == 0 && !was_missing)) return renumber(result, found);
  was_missing = true;
  errno = ENOENT;
  return -1;
}

extern "C" int flock(int descriptor, int operation) noexcept {
  return has_habit("local-flock") ? 0 : real<int(int, int)>("flock")(descriptor, operation);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
