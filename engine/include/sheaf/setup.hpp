#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sheaf/options.hpp"
#include "sheaf/reader.hpp"
#include "sheaf/type.hpp"

namespace sheaf {

/// Given to a job's `Settings::prepare`, once before any task: the place to load side data, to ask
/// for named fields, and to say what Encoded keys and values hold.
class Setup {
 public:
  virtual ~Setup() = default;
  virtual const Options& options() const = 0;
  /// Chooses the reader. A job that does not call it gets what its `map` parameter implies.
  virtual const InputFormat& read(ReadRequest request) = 0;

  /// Asks for whole records and these fields of them.
  const InputFormat& read_records(std::vector<std::string> fields) {
    return read({ReadRequest::Shape::records, std::move(fields)});
  }

  /// The types that the job writes, where its C++ types do not say.
  std::optional<Type> key_type;
  std::optional<Type> value_type;
  /// The key is there to order the values, so a writer that can do without it leaves it out.
  bool key_only_orders = false;
};

}  // namespace sheaf
