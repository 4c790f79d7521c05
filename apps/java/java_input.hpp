#pragma once

#include <unordered_map>

#include "java/jvm.hpp"
#include "sheaf/input_source.hpp"

namespace sheaf::jvm {

/// A Java job's input as the engine plans it: the job's own splits, or the files that they cover.
/// Java does the reading, so a batch only says what to read. Each of its items is a slice, with its
/// start as the offset and its end in the bytes.
class JavaInput {
 public:
  /// `registry` must outlive it.
  JavaInput(jobject job, const Registry& registry);

  /// Whether the splits are stretches of local files, which other strategies can regroup.
  /// The first call looks at every file, which a run on the job's own splits has no need to.
  bool has_files() const { return Frame().call<bool>(input_.get(), "hasFiles", "()Z"); }
  /// Both need files. They say what the job's own format might do with more of them.
  bool may_be_cut() const { return Frame().call<bool>(input_.get(), "mayBeCut", "()Z"); }
  bool may_be_combined() const { return Frame().call<bool>(input_.get(), "mayBeCombined", "()Z"); }
  bool uses_own_splits(const Options& options) const;

  /// For Options::make_input.
  std::unique_ptr<InputSource> source(const Options& options);
  /// The same for `check`. Each item is a record, with its number as the offset. `run` is a Run.
  std::unique_ptr<InputSource> sample(const Options& options, Object run, std::size_t most_records);

  /// The number that Java knows a listed file or split by.
  jint index_of(const std::string& path) const { return indexes_.at(path); }

 private:
  class Source;

  Listing list_splits();
  Listing list_files(const Options& options);

  const Registry& registry_;
  Object input_;
  std::unordered_map<std::string, jint> indexes_;
};

}  // namespace sheaf::jvm
