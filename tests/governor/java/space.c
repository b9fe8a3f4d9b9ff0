// The native half of Space.java.
#include <jni.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations" // the rig's headers have no mallinfo2

JNIEXPORT jboolean Java_Space_ballast(JNIEnv *env, jclass class, jint megabytes) {
  (void)env, (void)class;
  for (int i = 0; i < megabytes / 4; i++) {
    if (mmap(NULL, 4 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED) return 0;
  }
  return 1;
}

JNIEXPORT jint Java_Space_kbOutsideMalloc(JNIEnv *env, jclass class) {
  (void)env, (void)class;
  char text[64] = "";
  FILE *file = fopen("/proc/self/statm", "r");
  if (file == NULL) return -1;
  jint pages = fgets(text, sizeof text, file) ? (jint)strtol(text, NULL, 10) : -1;
  fclose(file);
  struct mallinfo heap = mallinfo();
  return pages * 4 - (jint)(((unsigned)heap.arena + (unsigned)heap.hblkhd) / 1024);
}
