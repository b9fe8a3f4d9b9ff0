// The native methods of java/Soak.java.
#include <jni.h>

#include "soak.h"

#define UNUSED __attribute__((unused))
#define NATIVE(name, ...) \
  JNIEXPORT void Java_Soak_##name(JNIEnv *env UNUSED, jclass class UNUSED, ##__VA_ARGS__)

static JavaVM *vm;
static jclass soak;
static jmethodID visit;

static void attach_and_visit(unsigned seed) {
  JNIEnv *env = NULL;
  if ((*vm)->AttachCurrentThread(vm, (void *)&env, NULL) != JNI_OK) return;
  (*env)->CallStaticVoidMethod(env, soak, visit, (jint)seed);
  CHECK((*vm)->DetachCurrentThread(vm) == JNI_OK);
}

NATIVE(prepare) {
  CHECK((*env)->GetJavaVM(env, &vm) == JNI_OK);
  soak = (*env)->NewGlobalRef(env, class);
  visit = (*env)->GetStaticMethodID(env, class, "visit", "(I)V");
  visit_java = attach_and_visit;
  round_prepare();
}

NATIVE(begin, jint seed) { round_begin((unsigned)seed); }

NATIVE(errand, jint seed) { any_errand(&(unsigned){(unsigned)seed}); }

NATIVE(end) { round_end(); }

NATIVE(report, jint threads, jint overflows) {
  counts.threads += (unsigned)threads;
  counts.overflows += (unsigned)overflows;
  round_report();
}
