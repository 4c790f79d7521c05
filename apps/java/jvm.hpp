#pragma once

// Calls from the engine's threads into the JVM that has loaded this library.

#include <jni.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::jvm {

/// Comes before all else, on a thread whose class loader can see the adapter's classes.
void start(JavaVM* machine, JNIEnv* env);

/// This thread's. A thread of the engine is attached to the JVM at its first call.
JNIEnv* environment();

/// One of the adapter's classes that start() has found.
enum class Class : std::uint8_t { combiner, engine, failure, key_sorter, reported };
jclass class_of(Class name);

/// A reference that any thread may use.
using Object = std::shared_ptr<_jobject>;
Object keep(jobject local);

/// Frees the references that are made while it lives. Every call into Java needs one.
class Frame {
 public:
  Frame();
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;
  ~Frame() { env_->PopLocalFrame(nullptr); }

  /// Both throw JobError, with the Java stack, if the method throws.
  template <class Result = void, class... Arguments>
  Result call(jobject target, const char* name, const char* signature, Arguments... arguments) {
    jmethodID method = checked(env_->GetMethodID(env_->GetObjectClass(target), name, signature));
    if constexpr (std::is_void_v<Result>) {
      env_->CallVoidMethod(target, method, arguments...);
      throw_if_thrown();
    } else if constexpr (std::same_as<Result, bool>) {
      return checked(env_->CallBooleanMethod(target, method, arguments...)) != JNI_FALSE;
    } else if constexpr (std::same_as<Result, jint>) {
      return checked(env_->CallIntMethod(target, method, arguments...));
    } else {
      return static_cast<Result>(checked(env_->CallObjectMethod(target, method, arguments...)));
    }
  }
  template <class Result = void, class... Arguments>
  Result call(Class owner, jmethodID method, Arguments... arguments) {
    if constexpr (std::is_void_v<Result>) {
      env_->CallStaticVoidMethod(class_of(owner), method, arguments...);
      throw_if_thrown();
    } else {
      return static_cast<Result>(
          checked(env_->CallStaticObjectMethod(class_of(owner), method, arguments...)));
    }
  }
  jmethodID static_method(Class owner, const char* name, const char* signature) {
    return checked(env_->GetStaticMethodID(class_of(owner), name, signature));
  }
  jobject field(jobject target, const char* name, const char* signature) {
    return env_->GetObjectField(target, field_id(target, name, signature));
  }
  void set_field(jobject target, const char* name, bool value) {
    env_->SetBooleanField(target, field_id(target, name, "Z"), value ? JNI_TRUE : JNI_FALSE);
  }

  jbyteArray array_of(std::string_view bytes);
  jintArray array_of(std::span<const jint> numbers);
  jlongArray array_of(std::span<const jlong> numbers);
  std::string text_of(jbyteArray bytes);
  std::vector<std::string> texts_of(jobjectArray arrays);
  std::vector<jlong> numbers_of(jlongArray numbers);

 private:
  void throw_if_thrown();
  template <class T>
  T checked(T result) {
    throw_if_thrown();
    return result;
  }
  jfieldID field_id(jobject target, const char* name, const char* signature) {
    return checked(env_->GetFieldID(env_->GetObjectClass(target), name, signature));
  }

  JNIEnv* env_;
};

/// The size of a Java array. Throws if it is too large for one.
jsize array_size(std::size_t size);

}  // namespace sheaf::jvm
