#include "java/jvm.hpp"

#include <array>

#include "sheaf/error.hpp"

namespace sheaf::jvm {
namespace {

// A process has one JVM, and these are set once, when that loads the library.
JavaVM* the_machine = nullptr;
std::array<jclass, 5> the_classes{};

/// The JVM must hear of the end of each thread that it was given.
struct Attachment {
  Attachment() {
    if (the_machine->AttachCurrentThreadAsDaemon(reinterpret_cast<void**>(&env), nullptr) != JNI_OK)
      throw Error("the JVM has no room for another thread");
  }
  Attachment(const Attachment&) = delete;
  Attachment& operator=(const Attachment&) = delete;
  ~Attachment() { the_machine->DetachCurrentThread(); }

  JNIEnv* env = nullptr;
};

}  // namespace

void start(JavaVM* machine, JNIEnv* env) {
  the_machine = machine;
  for (std::size_t i = 0;
       const char* name : {"Combiner", "Engine", "Failure", "KeySorter", "Failure$Reported"}) {
    jclass found = env->FindClass((std::string("sheaf/hadoop/") + name).c_str());
    if (found == nullptr) return;  // The exception waits for the caller.
    the_classes.at(i++) = static_cast<jclass>(env->NewGlobalRef(found));
  }
}

JNIEnv* environment() {
  JNIEnv* env = nullptr;
  if (the_machine->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_10) == JNI_OK) return env;
  thread_local const Attachment attachment;
  return attachment.env;
}

jclass class_of(Class name) { return the_classes.at(static_cast<std::size_t>(name)); }

Object keep(jobject local) {
  return {environment()->NewGlobalRef(local),
          [](jobject global) { environment()->DeleteGlobalRef(global); }};
}

jsize array_size(std::size_t size) {
  if (size > INT32_MAX - 8) throw Error("a pair is too large for a Java array");
  return static_cast<jsize>(size);
}

Frame::Frame() : env_(environment()) {
  if (env_->PushLocalFrame(16) != JNI_OK) throw_if_thrown();
}

void Frame::throw_if_thrown() {
  if (env_->ExceptionCheck() == JNI_FALSE) return;
  jthrowable thrown = env_->ExceptionOccurred();
  env_->ExceptionClear();
  jclass failure = class_of(Class::failure);
  jobject text = env_->CallStaticObjectMethod(
      failure, env_->GetStaticMethodID(failure, "describe", "(Ljava/lang/Throwable;)[B"), thrown);
  if (env_->ExceptionCheck() == JNI_FALSE) throw JobError(text_of(static_cast<jbyteArray>(text)));
  env_->ExceptionClear();
  throw JobError("a task failed, and the JVM is out of memory; give it more, as in --jvm -Xmx8g");
}

jbyteArray Frame::array_of(std::string_view bytes) {
  const jsize size = array_size(bytes.size());
  jbyteArray array = checked(env_->NewByteArray(size));
  env_->SetByteArrayRegion(array, 0, size, reinterpret_cast<const jbyte*>(bytes.data()));
  return array;
}

jintArray Frame::array_of(std::span<const jint> numbers) {
  jintArray array = checked(env_->NewIntArray(array_size(numbers.size())));
  env_->SetIntArrayRegion(array, 0, array_size(numbers.size()), numbers.data());
  return array;
}

jlongArray Frame::array_of(std::span<const jlong> numbers) {
  jlongArray array = checked(env_->NewLongArray(array_size(numbers.size())));
  env_->SetLongArrayRegion(array, 0, array_size(numbers.size()), numbers.data());
  return array;
}

std::string Frame::text_of(jbyteArray bytes) {
  const jsize size = env_->GetArrayLength(bytes);
  std::string text(static_cast<std::size_t>(size), '\0');
  env_->GetByteArrayRegion(bytes, 0, size, reinterpret_cast<jbyte*>(text.data()));
  return text;
}

std::vector<std::string> Frame::texts_of(jobjectArray arrays) {
  std::vector<std::string> texts(static_cast<std::size_t>(env_->GetArrayLength(arrays)));
  for (jsize i = 0; std::string & text : texts) {
    jobject bytes = env_->GetObjectArrayElement(arrays, i++);
    text = text_of(static_cast<jbyteArray>(bytes));
    env_->DeleteLocalRef(bytes);
  }
  return texts;
}

std::vector<jlong> Frame::numbers_of(jlongArray numbers) {
  std::vector<jlong> copy(static_cast<std::size_t>(env_->GetArrayLength(numbers)));
  env_->GetLongArrayRegion(numbers, 0, array_size(copy.size()), copy.data());
  return copy;
}

}  // namespace sheaf::jvm
