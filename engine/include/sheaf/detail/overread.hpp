#pragma once

#include <cstddef>
#include <cstdint>

namespace sheaf::detail {

/// Whether `Width` bytes may be loaded from `first`, of which only the first is known to exist.
/// A load that stays inside a page cannot fault; the caller masks off what is not its own.
/// Sanitizers do not know this rule, so their builds take the exact path.
template <std::size_t Width>
bool may_overread([[maybe_unused]] const char*& first) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || defined(SHEAF_EXACT_LOADS)
  return false;
#else
  constexpr std::size_t page = 4096;
  asm("" : "+r"(first));  // Hides the object's bounds from the optimiser.
  return reinterpret_cast<std::uintptr_t>(first) % page <= page - Width;
#endif
}

}  // namespace sheaf::detail
