#pragma once

#include <cstdint>
#include <optional>

#include "hadoop/map_index.hpp"
#include "hadoop/pair_reader.hpp"
#include "sheaf/inspect.hpp"

namespace sheaf::hadoop {

/// Verifies a MapFile's order, index and partitioning while its data is read. Each kind of problem
/// is reported once, at its first place.
class MapCheck {
 public:
  struct Place {
    std::uint32_t part = 0;
    std::uint32_t parts = 1;
  };

  /// `finding` must outlive it.
  MapCheck(FileSystem& files, const Header& header, Type key_type, Place place, Finding& finding);

  /// Throws Malformed for a key that cannot be read.
  void add(const RawPair& pair);
  void finish();

 private:
  void check_index(const RawPair& pair, std::string_view key);
  void report(bool& once, std::uint64_t offset, const std::string& problem);
  std::string show(std::string_view key) const;

  const java::Writable& key_class_;
  Type key_type_;
  bool in_blocks_;
  Place place_;
  Finding& finding_;

  std::optional<MapIndex> index_;
  std::size_t next_entry_ = 0;
  std::optional<std::string> first_key_;
  std::string last_key_;
  Buffer scratch_;
  bool told_order_ = false;
  bool told_index_ = false;
  bool told_part_ = false;
};

}  // namespace sheaf::hadoop
