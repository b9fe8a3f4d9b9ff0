// Registers the native methods, so that the library need not export them.
#include "art/java.h"
#include "natives.h"

#define STRING "Ljava/lang/String;"

static const JNINativeMethod methods[] = {
    {"install", "([" STRING "[" STRING ")" STRING, (void *)hr_jni_install},
    {"uninstall", "()V", (void *)hr_jni_uninstall},
    {"whyNot", "(" STRING ")" STRING, (void *)hr_jni_why_not},
    {"snapshot", "([J[J[B)I", (void *)hr_jni_snapshot},
    {"report", "()" STRING, (void *)hr_jni_report},
    {"countEvents", "([JZ)V", (void *)hr_jni_count_events},
    {"sizes", "([J)V", (void *)hr_jni_sizes},
    {"shrinkHeap", "(I)" STRING, (void *)hr_jni_shrink_heap},
    {"shrinkToShare", "(I)" STRING, (void *)hr_jni_shrink_to_share},
    {"releaseWebView", "()" STRING, (void *)hr_jni_release_webview},
    {"setEnabled", "(Z)V", (void *)hr_jni_set_enabled},
    {"saveProfile", "(Z)Z", (void *)hr_jni_save_profile},
    {"noteCrash", "()V", (void *)hr_jni_note_crash},
    {"noteHeapExhausted", "()V", (void *)hr_jni_note_heap_exhausted},
};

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
  jint count = sizeof methods / sizeof *methods;
  return (*env)->RegisterNatives(env, class, methods, count) == 0 ? JNI_VERSION_1_6 : JNI_ERR;
}
