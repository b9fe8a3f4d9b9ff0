#include "art/java_stack.h"

#include <stdlib.h>
#include <string.h>

#include "art/java.h"
#include "art/jni_table.h"
#include "inspect/board.h"

enum { MOST_FRAMES = 20, LOCAL_REFERENCES = 2 * MOST_FRAMES + 8 };

// Each of these does nothing once an exception is pending: the heap may be full, or the stack.
static int failed(void *env) { return JNI(env, EXCEPTION_CHECK, uint8_t)(env); }

static void *find_class(void *env, const char *name) {
  return failed(env) ? NULL : JNI(env, FIND_CLASS, void *, const char *)(env, name);
}

static void *find_method(void *env, void *class, const char *name, const char *signature) {
  if (failed(env)) return NULL;
  return JNI(env, GET_METHOD_ID, void *, void *, const char *, const char *)(env, class, name,
                                                                             signature);
}

// Calls a method, or a constructor, that takes no arguments.
static void *call(void *env, int function, void *target, void *method) {
  return failed(env)
             ? NULL
             : JNI(env, function, void *, void *, void *, void *)(env, target, method, NULL);
}

static void add_frame(void *env, void *string, char *stack) {
  static const char of_thread_start[] = "java.lang.Thread.";
  if (failed(env) || string == NULL) return;
  const char *frame =
      JNI(env, GET_STRING_UTF_CHARS, const char *, void *, void *)(env, string, NULL);
  if (frame == NULL) return;
  size_t used = strlen(stack), length = strlen(frame);
  if (used + length + 1 < HR_JAVA_STACK_SIZE &&
      (used > 0 || strncmp(frame, of_thread_start, strlen(of_thread_start)) != 0)) {
    memcpy(stack + used, frame, length + 1);
    stack[used + length] = '\n';
  }
  JNI(env, RELEASE_STRING_UTF_CHARS, void, void *, const char *)(env, string, frame);
}

static void add_frames(void *env, char *stack) {
  void *throwable = find_class(env, "java/lang/Throwable");
  void *to_string =
      find_method(env, find_class(env, "java/lang/Object"), "toString", "()Ljava/lang/String;");
  void *get_trace =
      find_method(env, throwable, "getStackTrace", "()[Ljava/lang/StackTraceElement;");
  void *here = call(env, NEW_OBJECT_A, throwable, find_method(env, throwable, "<init>", "()V"));
  void *frames = call(env, CALL_OBJECT_METHOD_A, here, get_trace);
  int32_t count = failed(env) ? 0 : JNI(env, GET_ARRAY_LENGTH, int32_t, void *)(env, frames);
  for (int32_t i = 0; i < count && i < MOST_FRAMES && !failed(env); i++) {
    void *frame = JNI(env, GET_OBJECT_ARRAY_ELEMENT, void *, void *, int32_t)(env, frames, i);
    add_frame(env, call(env, CALL_OBJECT_METHOD_A, frame, to_string), stack);
  }
}

char *hr_java_stack(void) {
  void *env = hr_java_env();
  char *stack = env == NULL || failed(env) ? NULL : calloc(1, HR_JAVA_STACK_SIZE);
  if (stack == NULL) return NULL;
  if (JNI(env, PUSH_LOCAL_FRAME, int32_t, int32_t)(env, LOCAL_REFERENCES) == 0) {
    add_frames(env, stack);
    JNI(env, POP_LOCAL_FRAME, void *, void *)(env, NULL);
  }
  JNI(env, EXCEPTION_CLEAR, void)(env);
  return stack;
}
