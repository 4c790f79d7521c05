#pragma once

#include <memory>

#include "run/budget.hpp"
#include "sheaf/detail/program.hpp"
#include "sheaf/input_opener.hpp"

namespace sheaf {

/// A job with its input listed, its reader chosen and its plan checked. The arguments must outlive
/// it. Threads may use it at once after it is made.
class PlannedJob final : private Setup {
 public:
  PlannedJob(const detail::Program& program, const Options& options, const Registry& registry,
             const Budget& budget);

  const Options& options() const override { return options_; }
  const detail::PreparedJob& job() const { return job_; }
  const Plan& plan() const { return plan_; }
  /// With its uncut files.
  Plan take_plan() &&;
  const InputFormat& format() const { return *format_; }
  /// Set where records must be printed as lines before the mapper sees them.
  const Layout* line_printer() const { return line_printer_.get(); }

  WriterSetup writer_setup() const {
    return {options_, job_.output_key, job_.output_value, key_only_orders};
  }

  bool can_cut(const Slice& slice) { return why_not_cut(slice).empty(); }
  Input open(const Slice& slice, std::function<void(std::size_t)> on_read);

 private:
  const InputFormat& read(ReadRequest request) override;
  std::uint64_t split_size() const;
  std::string why_not_cut(const Slice& slice);
  void split(const Registry& registry);

  const Options& options_;
  InputOpener opener_;
  Plan plan_;
  ReadRequest request_;
  std::unique_ptr<InputFormat> format_;
  std::shared_ptr<const Layout> line_printer_;
  detail::PreparedJob job_;
};

}  // namespace sheaf
