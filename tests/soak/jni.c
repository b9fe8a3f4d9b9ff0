// The native methods of java/Soak.java.
#include <jni.h>

#include "os/pages.h"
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

// An overflow past an open page often still ends well, in the guard below, so this looks at it.
NATIVE(checkGuardPage) {
  pthread_attr_t attributes;
  void *base = NULL;
  size_t size = 0, guard = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return;
  pthread_attr_getstack(&attributes, &base, &size);
  pthread_attr_getguardsize(&attributes, &guard);
  pthread_attr_destroy(&attributes);
  CHECK(!hr_pages_read(&(char){0}, (uintptr_t)base + guard, 1));
}

NATIVE(end) { round_end(); }

NATIVE(report, jint threads, jint overflows) {
  counts.threads += (unsigned)threads;
  counts.overflows += (unsigned)overflows;
  round_report();
}
