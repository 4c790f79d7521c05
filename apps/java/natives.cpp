// The functions that Engine.java declares. No C++ exception may pass into the JVM.

#include <pthread.h>
#include <tbb/global_control.h>

#include "java/channel.hpp"
#include "java/submission.hpp"

namespace sheaf::jvm {
namespace {

std::string message_of(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const std::bad_alloc&) {
    return "out of memory; a smaller --memory makes sheaf spill sooner";
  } catch (const std::exception& error) {
    return error.what();
  }
}

/// Leaves a Failure.Reported for Java to throw, or else the JVM's reason for not making one.
void throw_in_java(JNIEnv* env, std::string_view message) {
  jbyteArray bytes = env->NewByteArray(array_size(message.size()));
  if (bytes == nullptr) return;
  env->SetByteArrayRegion(bytes, 0, array_size(message.size()),
                          reinterpret_cast<const jbyte*>(message.data()));
  jclass type = class_of(Class::reported);
  if (jobject error = env->NewObject(type, env->GetMethodID(type, "<init>", "([B)V"), bytes))
    env->Throw(static_cast<jthrowable>(error));
}

/// A channel that has failed once takes no more calls, since the engine's state is then unknown.
template <class Use>
void with_channel(JNIEnv* env, jlong address, Use use) {
  Channel& channel = Channel::at(address);
  try {
    if (!channel.failure) use(channel);
  } catch (...) {
    channel.failure = std::current_exception();
  }
  if (channel.failure) throw_in_java(env, "the job has failed");
}

void parse_options(JNIEnv* env, jclass /*engine*/, jobjectArray arguments, jobject settings) {
  try {
    Frame java;
    const Invocation invocation(java.texts_of(arguments));
    java.set_field(settings, "regroupsFiles", invocation.options.split != cli::own_splits);
    java.set_field(settings, "sharesStatics", invocation.settings.statics == "shared");
    java.set_field(settings, "keepsStaticsApart", invocation.settings.statics == "own");
  } catch (...) {
    throw_in_java(env, message_of(std::current_exception()));
  }
}

std::size_t stack_size() {
  pthread_attr_t attributes;
  std::size_t size = 0;
  if (::pthread_getattr_np(::pthread_self(), &attributes) != 0) return size;
  ::pthread_attr_getstacksize(&attributes, &size);
  ::pthread_attr_destroy(&attributes);
  return size;
}

void run_job(JNIEnv* env, jclass /*engine*/, jobjectArray arguments, jobject job) {
  std::optional<Invocation> invocation;
  try {
    // The engine's threads run Java too, so they need the stack that -Xss has given this one.
    const tbb::global_control stack(tbb::global_control::thread_stack_size,
                                    std::max(stack_size(), 4 * mib));
    run_submitted(job, invocation.emplace(Frame().texts_of(arguments)));
  } catch (...) {
    const std::string message = message_of(std::current_exception());
    const bool is_killed =
        env->CallBooleanMethod(
            job, env->GetMethodID(env->GetObjectClass(job), "isKilled", "()Z")) != JNI_FALSE;
    if (invocation && !is_killed) invocation->console.error(message);
    // The driver may print this too, so it has no stack.
    throw_in_java(env,
                  is_killed ? "the job was killed" : message.substr(0, message.find("\n\tat ")));
  }
}

void emit_pairs(JNIEnv* env, jclass /*engine*/, jlong address, jobject task, jbyteArray pairs,
                jint size) {
  with_channel(env, address, [&](Channel& channel) { channel.emit(task, pairs, size); });
}

void combine_pairs(JNIEnv* env, jclass /*engine*/, jlong address, jobject task) {
  with_channel(env, address, [&](Channel& channel) { channel.combine(task); });
}

jbyteArray fill_chunk(JNIEnv* env, jclass /*engine*/, jlong address, jbyteArray reuse) {
  jbyteArray chunk = nullptr;
  with_channel(env, address, [&](Channel& channel) { chunk = channel.fill(reuse); });
  return chunk;
}

void capture_pair(JNIEnv* env, jclass /*engine*/, jlong address, jboolean is_main, jbyteArray key,
                  jbyteArray value) {
  with_channel(env, address,
               [&](Channel& channel) { channel.capture(is_main != JNI_FALSE, key, value); });
}

void poll_engine(JNIEnv* env, jclass /*engine*/, jlong address, jlong bytes_read) {
  with_channel(env, address, [&](const Channel& channel) { channel.poll(bytes_read); });
}

template <class Function>
JNINativeMethod native(const char* name, const char* signature, Function* function) {
  return {const_cast<char*>(name), const_cast<char*>(signature), reinterpret_cast<void*>(function)};
}

jint register_natives(JavaVM* machine) {
  JNIEnv* env = nullptr;
  if (machine->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_10) != JNI_OK) return JNI_ERR;
  start(machine, env);
  if (env->ExceptionCheck() != JNI_FALSE) return JNI_ERR;
  const std::array methods{native("parse", "([[BLsheaf/hadoop/Settings;)V", parse_options),
                           native("run", "([[BLsheaf/hadoop/SubmittedJob;)V", run_job),
                           native("emit", "(JLsheaf/hadoop/Task;[BI)V", emit_pairs),
                           native("combine", "(JLsheaf/hadoop/Task;)V", combine_pairs),
                           native("fill", "(J[B)[B", fill_chunk),
                           native("capture", "(JZ[B[B)V", capture_pair),
                           native("poll", "(JJ)V", poll_engine)};
  return env->RegisterNatives(class_of(Class::engine), methods.data(), methods.size()) == JNI_OK
             ? JNI_VERSION_10
             : JNI_ERR;
}

}  // namespace
}  // namespace sheaf::jvm

extern "C" JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void* /*reserved*/) {
  return sheaf::jvm::register_natives(vm);
}
