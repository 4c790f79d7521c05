#include "split/cut_finder.hpp"

#include <tbb/parallel_for_each.h>

namespace sheaf {

std::string CutFinder::why_not_cut(const Slice& slice) {
  if (!std::exchange(has_asked_, true)) {
    for (std::uint32_t directory = 0; directory < listing_.directories.size(); ++directory) {
      const std::vector<ListedFile>& files = listing_.directories[directory].files;
      for (std::uint32_t file = 0; file < files.size(); ++file) {
        if (files[file].size > large_) reasons_[{directory, file}];
      }
    }
    tbb::parallel_for_each(reasons_, [&](auto& entry) {
      entry.second = ask_({entry.first.first, entry.first.second});
    });
  }
  const auto known = reasons_.find({slice.directory, slice.file});
  return known != reasons_.end() ? known->second : ask_(slice);
}

}  // namespace sheaf
