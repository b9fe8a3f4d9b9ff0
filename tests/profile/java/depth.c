// The native half of Diver.java.
#define _GNU_SOURCE
#include <jni.h>
#include <pthread.h>
#include <stdint.h>

enum { PAGE = 4096 };

// glibc keeps a thread's block in the top page of its stack.
static uintptr_t top(void) { return ((uintptr_t)pthread_self() | (PAGE - 1)) + 1; }

JNIEXPORT jint Java_Diver_depth(JNIEnv *env, jclass class) {
  (void)env, (void)class;
  return (jint)(top() - (uintptr_t)__builtin_frame_address(0));
}

JNIEXPORT jint Java_Diver_size(JNIEnv *env, jclass class) {
  (void)env, (void)class;
  pthread_attr_t attributes;
  size_t size = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return -1;
  pthread_attr_getstacksize(&attributes, &size);
  pthread_attr_destroy(&attributes);
  return (jint)size;
}

// Goes down to the first half page of zeroes.
JNIEXPORT jint Java_Diver_written(JNIEnv *env, jclass class) {
  (void)env, (void)class;
  const char *lowest = __builtin_frame_address(0);
  for (const char *at = lowest; lowest - at < PAGE / 2; at--) {
    if (*at != 0) lowest = at;
  }
  return (jint)(top() - (uintptr_t)lowest);
}
