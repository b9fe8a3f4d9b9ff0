// What allocating.c and rival.c share.
#pragma once

#include <jni.h>

#define UNUSED __attribute__((unused))
#define NATIVE(result, name, ...) \
  JNIEXPORT result Java_Native_##name(JNIEnv *env UNUSED, jclass class UNUSED, ##__VA_ARGS__)

// A function that libart exports. Aborts if there is none.
void *art_export(const char *name);
