#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sheaf/stages.hpp"

namespace sheaf::slurm {

/// Cuts a list into at most `count` runs of about equal weight.
std::vector<IndexRange> share_out(const std::vector<std::uint64_t>& weights, std::size_t count);

/// The most elements that an array may have. Slurm's default, where Slurm cannot be asked.
std::size_t max_array_size(const std::vector<std::string>& sbatch_options);

/// A job's three stages as Slurm jobs, each of which depends on the one before.
class Submission {
 public:
  struct Request {
    std::string program;
    std::string work;  // Both are absolute.
    std::vector<IndexRange> maps;
    std::vector<IndexRange> reduces;
    std::vector<std::string> sbatch_options;
  };

  explicit Submission(Request request);
  Submission(const Submission&) = delete;
  Submission& operator=(const Submission&) = delete;
  /// Cancels what is still queued or running, and waits for it to end.
  ~Submission();

  /// The sbatch commands, as a shell would take them.
  std::vector<std::string> describe() const;
  void submit(FileSystem& files);
  /// The elements that have not ended, or nothing if Slurm did not answer.
  std::optional<std::size_t> unfinished() const;
  std::size_t total() const { return request_.maps.size() + request_.reduces.size() + 1; }
  /// What the first element to fail for good has printed.
  std::optional<std::string> failure(FileSystem& files) const;

 private:
  struct Step {
    std::string stage;
    std::vector<IndexRange> shares;
  };

  std::vector<Step> steps() const;
  std::vector<std::string> on_cluster(std::vector<std::string> command) const;
  std::vector<std::string> command(const Step& step, const std::string& after) const;

  Request request_;
  std::string name_;
  std::vector<std::string> ids_;
  std::string cluster_;  // Where the first stage went, if sbatch had a choice.
};

}  // namespace sheaf::slurm
