#pragma once

#include <deque>
#include <memory>

#include "prepare/budget.hpp"
#include "sheaf/detail/job.hpp"
#include "sheaf/detail/supply.hpp"
#include "sheaf/registry.hpp"

namespace sheaf {

/// Makes the supply of a stage's input with this number. The options outlive it.
using MakeSupply =
    std::function<std::unique_ptr<detail::Supply>(const Options&, std::size_t input)>;

/// Files through the registry, or Options::pairs.
MakeSupply usual_supply(const Registry& registry, const Budget& budget);

/// One mapper with its input listed, its reader chosen and its tasks checked.
class Source final : public Setup {
 public:
  Source(const detail::Program& program, Options options, std::size_t index,
         const Registry& registry, const MakeSupply& make_supply);

  Options& options() override { return options_; }
  const Options& options() const { return options_; }
  const InputFormat& read(ReadRequest request) override;
  const Listing& listing() override;

  const std::size_t index;
  detail::PreparedJob job;
  std::unique_ptr<detail::Supply> supply;
  std::unique_ptr<InputFormat> format;
  bool reads_records = true;
  bool sees_listing = false;  // The job has asked for it, so its output may depend on all of it.
  /// Set where records must be printed as lines before the mapper sees them.
  std::shared_ptr<const Layout> line_printer;
  std::size_t reading_bytes = 0;  // The working memory of one reader and its decompressor.
  Plan plan;                      // Until the PlannedJob takes it.

 private:
  const Listing& list();
  void split(const Registry& registry);

  Options options_;
  const MakeSupply& make_supply_;
};

/// A stage that is ready to run. Threads may use it at once.
class PlannedJob {
 public:
  /// The registry must outlive it.
  PlannedJob(const detail::Stage& stage, const Options& options, const Registry& registry,
             const MakeSupply& make_supply);

  /// These two are the first mapper's.
  const Options& options() const { return sources_.front().options(); }
  const detail::PreparedJob& job() const { return sources_.front().job; }
  WriterSetup writer_setup() const {
    return {options(), job().output_key, job().output_value, sources_.front().key_only_orders};
  }

  /// Whether any of the mappers has a combiner.
  bool combines() const;

  const Plan& plan() const { return plan_; }
  /// With its uncut files.
  Plan take_plan() &&;
  const std::deque<Source>& sources() const { return sources_; }
  const Source& source_of(const Slice& slice) const {
    return sources_[plan_.listing.directories[slice.directory].input];
  }

  std::string why_not_cut(const Slice& slice) const;
  Input open(const Slice& slice, std::function<void(std::size_t)> on_read) const;

 private:
  void take_tasks(Source& source);
  void share_grouping(const detail::PreparedJob& other);

  std::deque<Source> sources_;
  Plan plan_;
};

}  // namespace sheaf
