// Registers the native methods, so that the library need not export them.
#include <stdbool.h>
#include <string.h>

#include "art/java.h"
#include "natives.h"

#define STRING "Ljava/lang/String;"

#define EACH_METHOD(X)                                            \
  X("install", "([" STRING "[" STRING ")" STRING, hr_jni_install) \
  X("uninstall", "()V", hr_jni_uninstall)                         \
  X("whyNot", "(" STRING ")" STRING, hr_jni_why_not)              \
  X("snapshot", "([J[J[B)I", hr_jni_snapshot)                     \
  X("report", "()" STRING, hr_jni_report)                         \
  X("countEvents", "([JZ)V", hr_jni_count_events)                 \
  X("sizes", "([J)V", hr_jni_sizes)                               \
  X("shrinkHeap", "(I)" STRING, hr_jni_shrink_heap)               \
  X("shrinkToShare", "(I)" STRING, hr_jni_shrink_to_share)        \
  X("releaseWebView", "()" STRING, hr_jni_release_webview)        \
  X("setEnabled", "(Z)V", hr_jni_set_enabled)                     \
  X("saveProfile", "(Z)Z", hr_jni_save_profile)                   \
  X("noteCrash", "()V", hr_jni_note_crash)                        \
  X("noteHeapExhausted", "()V", hr_jni_note_heap_exhausted)

// In one string, since each pointer in a table would cost a relocation.
#define TEXTS(name, signature, function) name "\0" signature "\0"
#define FUNCTION(name, signature, function) (void *)(function),

static bool register_methods(JNIEnv *env, jclass class) {
  static void *const functions[] = {EACH_METHOD(FUNCTION)};
  void *const *function = functions;
  for (const char *name = EACH_METHOD(TEXTS); *name != '\0';) {
    JNINativeMethod method = {(char *)name, (char *)name + strlen(name) + 1, *function++};
    if ((*env)->RegisterNatives(env, class, &method, 1) != 0) return false;
    name = method.signature + strlen(method.signature) + 1;
  }
  return true;
}

jstring hr_jni_string(JNIEnv *env, const char *text) {
  return text ? (*env)->NewStringUTF(env, text) : NULL;
}

JNIEXPORT jint JNI_OnLoad(JavaVM *vm, void *reserved) {
  (void)reserved;
  hr_java_set_vm(vm);
  JNIEnv *env = hr_java_env();
  if (env == NULL) return JNI_ERR;
  jclass class = (*env)->FindClass(env, "dev/headroom/Native");
  if (class == NULL) { // the app uses the C API alone
    (*env)->ExceptionClear(env);
    return JNI_VERSION_1_6;
  }
  return register_methods(env, class) ? JNI_VERSION_1_6 : JNI_ERR;
}
