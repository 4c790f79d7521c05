// One program for all the targets, chosen by SHEAF_FUZZ_TARGET.

#include <cstdint>
#include <cstdlib>

#include "fuzz/targets.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const target = std::getenv("SHEAF_FUZZ_TARGET");  // NOLINT(*-mt-unsafe)
  if (target == nullptr) std::abort();
  fuzz::run(target, {reinterpret_cast<const char*>(data), size});
  return 0;
}
