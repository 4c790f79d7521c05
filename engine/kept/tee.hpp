#pragma once

#include <map>

#include "kept/task_file.hpp"

namespace sheaf::kept {

/// Sends a mapper's output to the shuffle, to a task's file, or to both.
class Tee final : public detail::Collector, public detail::NamedSink {
 public:
  Tee(detail::Collector& pairs, detail::NamedSink& named) : pairs_(pairs), named_(named) {}

  void aim(TaskFileWriter* writer, bool only_writes) {
    writer_ = writer;
    passes_on_ = !only_writes;
    files_.clear();
  }

  void add(std::string_view key, std::string_view value) override {
    if (writer_ != nullptr) writer_->add(key, value);
    if (passes_on_) pairs_.add(key, value);
  }
  std::uint32_t open(std::string_view name, const Type& key, const Type& value) override {
    const std::uint32_t passed = passes_on_ ? named_.open(name, key, value) : 0;
    if (writer_ == nullptr) return passed;
    const std::uint32_t written = writer_->open(name, key, value);
    files_[written] = passed;
    return written;
  }
  void add(std::uint32_t file, std::string_view key, std::string_view value) override {
    if (writer_ != nullptr) writer_->add(file, key, value);
    if (passes_on_) named_.add(writer_ != nullptr ? files_.at(file) : file, key, value);
  }

 private:
  detail::Collector& pairs_;
  detail::NamedSink& named_;
  TaskFileWriter* writer_ = nullptr;
  bool passes_on_ = true;
  std::map<std::uint32_t, std::uint32_t> files_;
};

}  // namespace sheaf::kept
