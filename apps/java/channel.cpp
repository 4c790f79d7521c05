#include "java/channel.hpp"

namespace sheaf::jvm {
namespace {

/// Small enough to stay in the cache between the two languages.
constexpr std::size_t chunk_bytes = 128 * kib;

// The engine calls a combiner from inside Collector's functions, which have no place for it.
thread_local jobject current_task = nullptr;

/// A combiner's own emits come while its mapper's are under way, so these calls nest.
class Emitting {
 public:
  explicit Emitting(jobject task) : outer_(std::exchange(current_task, task)) {}
  Emitting(const Emitting&) = delete;
  Emitting& operator=(const Emitting&) = delete;
  ~Emitting() { current_task = outer_; }

 private:
  jobject outer_;
};

void append_int(Buffer& bytes, std::size_t number) {
  bytes.append_big_endian(static_cast<std::uint32_t>(number));
}

}  // namespace

jobject Channel::emitting_task() { return current_task; }

void Channel::emit(jobject task, jbyteArray pairs, jint size) {
  incoming_.clear();
  incoming_.resize(static_cast<std::size_t>(size));
  environment()->GetByteArrayRegion(pairs, 0, size, reinterpret_cast<jbyte*>(incoming_.data()));
  const Emitting emitting(task);
  for (std::string_view rest = incoming_.view(); !rest.empty();) {
    const std::size_t key_size = load_big_endian<std::uint32_t>(rest.data());
    const std::size_t value_size = load_big_endian<std::uint32_t>(rest.data() + 4);
    output_.add({rest.data() + 8, key_size}, {rest.data() + 8 + key_size, value_size});
    rest.remove_prefix(8 + key_size + value_size);
  }
}

void Channel::combine(jobject task) {
  const Emitting emitting(task);
  output_.combine_now();
}

/// PairReader.java describes the layout.
jbyteArray Channel::fill(jbyteArray reuse) {
  constexpr std::size_t longest_repeated = 16;
  bytes_.clear();
  while (bytes_.size() < chunk_bytes) {
    const bool starts_group = !groups_->has_value();
    if (starts_group && !groups_->next_group()) break;
    const std::size_t entry = bytes_.size();
    add_entry(groups_->pair(), starts_group);

    const std::string_view value =
        bytes_.view().substr(bytes_.size() - groups_->pair().value.size());
    std::uint32_t repeats = 1;
    for (groups_->advance(); value.size() <= longest_repeated && groups_->has_value() &&
                             same_key(value, groups_->pair().value) && repeats < INT32_MAX;
         groups_->advance())
      ++repeats;
    store_big_endian(bytes_.data() + entry, repeats);
  }
  append_int(bytes_, 0);

  JNIEnv* env = environment();
  const jsize size = array_size(bytes_.size());
  jbyteArray array = reuse;
  if (size > env->GetArrayLength(reuse))
    array = env->NewByteArray(array_size(bytes_.size() + std::min(bytes_.size() / 8, mib)));
  if (array != nullptr)
    env->SetByteArrayRegion(array, 0, size, reinterpret_cast<const jbyte*>(bytes_.data()));
  return array;
}

void Channel::add_entry(const Pair& pair, bool starts_group) {
  append_int(bytes_, 0);
  append_int(bytes_, starts_group ? pair.key.size() : UINT32_MAX);
  append_int(bytes_, pair.value.size());
  if (starts_group) bytes_.append(pair.key);
  bytes_.append(pair.value);
}

void Channel::capture(bool is_main, jbyteArray key, jbyteArray value) {
  Frame java;
  if (is_main) {
    output_.add(java.text_of(key), java.text_of(value));
    return;
  }
  if (!side_file_) side_file_ = task_.named->open("MultipleOutputs", {Kind::text}, {Kind::text});
  task_.named->add(*side_file_, java.text_of(key), java.text_of(value));
}

void Channel::poll(jlong bytes_read) const {
  task_.stop_if_cancelled();
  if (bytes_read > 0) task_.on_read(static_cast<std::size_t>(bytes_read));
}

}  // namespace sheaf::jvm
