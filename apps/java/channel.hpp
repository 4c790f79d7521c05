#pragma once

#include <exception>

#include "java/jvm.hpp"
#include "sheaf/program.hpp"

namespace sheaf::jvm {

/// The engine's end of Channel.java. Java holds its address during one call of a mapper, combiner
/// or reducer, and uses it from one thread at a time.
class Channel {
 public:
  /// A mapper has no groups.
  Channel(TaskState& task, Groups* groups, Collector& output)
      : task_(task), groups_(groups), output_(output) {}

  static Channel& at(jlong address) { return *std::bit_cast<Channel*>(address); }

  /// Gives `call` the address. If the engine's side failed meanwhile, it throws that failure, even
  /// if Java has caught the exception that stood for it.
  template <class Call>
  void lend(Call call) {
    try {
      call(std::bit_cast<jlong>(this));
    } catch (const JobError&) {
      if (!failure) throw;
    }
    if (failure) std::rethrow_exception(failure);
  }

  /// The Java task on whose behalf this thread is in emit() or combine().
  static jobject emitting_task();

  void emit(jobject task, jbyteArray pairs, jint size);
  void combine(jobject task);
  jbyteArray fill(jbyteArray reuse);
  void capture(bool is_main, jbyteArray key, jbyteArray value);
  void poll(jlong bytes_read) const;

  std::exception_ptr failure;

 private:
  void add_entry(const Pair& pair, bool starts_group);

  TaskState& task_;
  Groups* groups_;
  Collector& output_;
  Buffer bytes_;
  Buffer incoming_;
  std::optional<std::uint32_t> side_file_;
};

}  // namespace sheaf::jvm
