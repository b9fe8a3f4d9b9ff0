// The little that the governor asks of the Java VM, through JNI.
#pragma once

#include <stddef.h>

enum { HR_JNI_VERSION = 0x10006 };

// The function at a place in the table of a JavaVM or a JNIEnv, given its result and other
// parameters.
#define HR_JNI(object, index, result, ...) \
  ((result(*)(void *, ##__VA_ARGS__))(*(void ***)(object))[index])

// Finds the VM in the library at `path`, unless it is known. It takes the loader's lock.
void hr_java_find_vm(const char *path);
// For a caller that was handed the JavaVM.
void hr_java_set_vm(void *vm);
// The JavaVM, and the calling thread's JNIEnv; NULL if there is none.
void *hr_java_vm(void);
void *hr_java_env(void);

// For a caller in native code with no exception pending. Each gives NULL, with none pending, on
// failure. hr_java_call() calls a method that takes nothing and returns an object: a static one if
// `object` is NULL. They leave local references behind.
void *hr_java_method(void *env, const char *class_name, const char *name, const char *signature);
void *hr_java_call(void *env, void *object, const char *class_name, const char *name,
                   const char *signature);

// Writes the name of the java.lang.Thread that `peer` refers to, cut to fit; or "". The caller is
// in native code.
void hr_java_thread_name(void *peer, char *name, size_t size);
