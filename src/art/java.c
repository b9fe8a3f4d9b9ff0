#include "art/java.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>

#include "art/jni_table.h"
#include "os/pages.h"

static void *_Atomic java_vm;

void hr_java_set_vm(void *vm) { java_vm = vm; }

void *hr_java_vm(void) { return java_vm; }

void hr_java_find_vm(const char *path) {
  void *library = java_vm ? NULL : dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
  if (library == NULL) return;
  int32_t (*created_vms)(void **, int32_t, int32_t *) = dlsym(library, "JNI_GetCreatedJavaVMs");
  void *vm = NULL;
  int32_t count = 0;
  if (created_vms != NULL && created_vms(&vm, 1, &count) == 0 && count == 1) java_vm = vm;
  dlclose(library);
}

void *hr_java_env(void) {
  void *vm = java_vm, *env = NULL;
  return vm && HR_JNI(vm, GET_ENV, int32_t, void **, int32_t)(vm, &env, HR_JNI_VERSION) == 0 ? env
                                                                                             : NULL;
}

void *hr_java_attach(const char *name, void *group, bool as_daemon) {
  struct {
    int32_t version;
    const char *name;
    void *group;
  } arguments = {HR_JNI_VERSION, name, group};
  void *vm = java_vm, *env = NULL;
  int function = as_daemon ? ATTACH_AS_DAEMON : ATTACH;
  return HR_JNI(vm, function, int32_t, void **, void *)(vm, &env, &arguments) == 0 ? env : NULL;
}

void hr_java_detach(void) {
  void *vm = java_vm;
  HR_JNI(vm, DETACH, int32_t)(vm);
}

uintptr_t hr_java_thread_of(uintptr_t env) {
  uintptr_t words[2];
  return hr_pages_read(words, env, sizeof words) ? words[1] : 0;
}

static void *unless_thrown(void *env, void *result) {
  if (!HR_JNI(env, EXCEPTION_CHECK, uint8_t)(env)) return result;
  HR_JNI(env, EXCEPTION_CLEAR, void)(env);
  return NULL;
}

void *hr_java_class(void *env, const char *name) {
  return unless_thrown(env, HR_JNI(env, FIND_CLASS, void *, const char *)(env, name));
}

static void *find_method(void *env, int getter, void *class, const char *name,
                         const char *signature) {
  if (class == NULL) return NULL;
  return unless_thrown(env, HR_JNI(env, getter, void *, void *, const char *, const char *)(
                                env, class, name, signature));
}

void *hr_java_method(void *env, const char *class_name, const char *name, const char *signature) {
  return find_method(env, GET_METHOD_ID, hr_java_class(env, class_name), name, signature);
}

void *hr_java_invoke(void *env, int function, void *target, void *method) {
  if (target == NULL || method == NULL) return NULL;
  return unless_thrown(
      env, HR_JNI(env, function, void *, void *, void *, void *)(env, target, method, NULL));
}

void *hr_java_call(void *env, void *object, const char *class_name, const char *name,
                   const char *signature) {
  void *class = hr_java_class(env, class_name);
  void *method =
      find_method(env, object ? GET_METHOD_ID : GET_STATIC_METHOD_ID, class, name, signature);
  return object ? hr_java_invoke(env, CALL_OBJECT_METHOD_A, object, method)
                : hr_java_invoke(env, CALL_STATIC_OBJECT_METHOD_A, class, method);
}

bool hr_java_text(void *env, void *string, char *text, size_t size) {
  if (string == NULL) return false;
  void *chars = unless_thrown(
      env, HR_JNI(env, GET_STRING_UTF_CHARS, void *, void *, void *)(env, string, NULL));
  if (chars == NULL) return false;
  snprintf(text, size, "%s", (const char *)chars);
  HR_JNI(env, RELEASE_STRING_UTF_CHARS, void, void *, void *)(env, string, chars);
  return true;
}

static void *get_name_method(void *env) {
  static void *_Atomic method;
  if (method != NULL) return method;
  void *class = hr_java_class(env, "java/lang/Thread");
  method = find_method(env, GET_METHOD_ID, class, "getName", "()Ljava/lang/String;");
  HR_JNI(env, DELETE_LOCAL_REF, void, void *)(env, class);
  return method;
}

void hr_java_thread_name(void *peer, char *name, size_t size) {
  name[0] = '\0';
  void *env = hr_java_env();
  if (peer == NULL || env == NULL || HR_JNI(env, EXCEPTION_CHECK, uint8_t)(env)) return;
  // It may throw: the creator may be at the end of its own stack.
  void *string = hr_java_invoke(env, CALL_OBJECT_METHOD_A, peer, get_name_method(env));
  hr_java_text(env, string, name, size);
  HR_JNI(env, DELETE_LOCAL_REF, void, void *)(env, string);
}
