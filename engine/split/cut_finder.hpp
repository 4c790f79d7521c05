#pragma once

#include <functional>
#include <map>
#include <string>

#include "sheaf/plan.hpp"

namespace sheaf {

/// Knows which files can be read from the middle. Finding out takes a read, so the first question
/// has it ask about all the large files in parallel.
class CutFinder {
 public:
  using WhyNotCut = std::function<std::string(const Slice&)>;

  /// The listing must outlive it.
  CutFinder(const Listing& listing, std::uint64_t large, WhyNotCut why_not_cut)
      : listing_(listing), large_(large), ask_(std::move(why_not_cut)) {}

  /// "" if the file can be cut.
  std::string why_not_cut(const Slice& slice);
  bool can_cut(const Slice& slice) { return why_not_cut(slice).empty(); }

 private:
  const Listing& listing_;
  std::uint64_t large_;
  WhyNotCut ask_;
  bool has_asked_ = false;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::string> reasons_;
};

}  // namespace sheaf
