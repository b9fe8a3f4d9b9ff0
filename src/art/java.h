// The little that the governor asks of the Java VM, through JNI.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Finds the VM in the library at `path`, unless it is known. It takes the loader's lock.
void hr_java_find_vm(const char *path);
// For a caller that was handed the JavaVM.
void hr_java_set_vm(void *vm);
// The JavaVM, and the calling thread's JNIEnv; NULL if there is none.
void *hr_java_vm(void);
void *hr_java_env(void);

// Attaches the calling thread, to `group` unless that is NULL. Returns its JNIEnv, or NULL.
void *hr_java_attach(const char *name, void *group, bool as_daemon);
void hr_java_detach(void);

// The art::Thread of a JNIEnv, which is the word after its function table; 0 if that is unmapped.
uintptr_t hr_java_thread_of(uintptr_t env);

// For a caller in native code with no exception pending. Each gives NULL, with none pending, on
// failure. hr_java_call() calls a method that takes nothing and returns an object: a static one if
// `object` is NULL. They leave local references behind.
void *hr_java_class(void *env, const char *name);
void *hr_java_method(void *env, const char *class_name, const char *name, const char *signature);
void *hr_java_call(void *env, void *object, const char *class_name, const char *name,
                   const char *signature);
// The same for a method or constructor that is at hand. `function` is a place in the JNIEnv's
// table.
void *hr_java_invoke(void *env, int function, void *target, void *method);

// Copies a java.lang.String, cut to fit. False, with none pending, on failure.
bool hr_java_text(void *env, void *string, char *text, size_t size);

// Writes the name of the java.lang.Thread that `peer` refers to, cut to fit; or "". The caller is
// in native code.
void hr_java_thread_name(void *peer, char *name, size_t size);
