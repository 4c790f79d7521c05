#pragma once

#include <memory>
#include <optional>

#include "java/walker.hpp"
#include "sheaf/reader.hpp"

namespace sheaf::java {

/// The type of records that a schema describes.
Type type_of(std::shared_ptr<const Schema> schema, bool is_from_java = true);

/// How a job's Java records are laid out: by its own struct, or by --schema.
class RecordSpec {
 public:
  static bool is_given(const Options& options, const ReadRequest& request) {
    return request.make_framer || options.settings.has(schema_setting);
  }
  explicit RecordSpec(const ReaderSetup& setup);

  Type record_type() const { return schema_ ? type_of(schema_) : Type{Kind::bytes}; }
  std::vector<FieldType> field_types() const {
    return schema_ ? schema_->selected_types() : std::vector<FieldType>{};
  }

 private:
  friend class RecordDecoder;

  std::shared_ptr<const Schema> schema_;
  std::function<Framer()> make_framer_;
};

/// Belongs to one thread.
class RecordDecoder {
 public:
  /// The spec must outlive it.
  explicit RecordDecoder(const RecordSpec& spec);

  /// The size of the record at the front of `bytes`. Throws Fault.
  std::size_t measure(std::string_view bytes, Arena& arena) {
    if (!walker_) return framer_(bytes);
    DataInput in(bytes);
    walker_->walk(*root_, in, arena);
    return in.position();
  }
  /// Adds the record that was measured last, with its fields.
  void add(std::string_view record, std::uint64_t offset, Batch& batch) const {
    batch.add(record, offset);
    if (walker_) walker_->add_selected(batch.fields);
  }

 private:
  Framer framer_;
  std::optional<Walker<false>> walker_;
  const Node* root_ = nullptr;
};

}  // namespace sheaf::java
