#include "art/java_stack.h"

#include <stdlib.h>
#include <string.h>

#include "art/java.h"
#include "art/jni_table.h"
#include "inspect/board.h"

enum { MOST_FRAMES = 20, LOCAL_REFERENCES = 2 * MOST_FRAMES + 16 };

// A frame that does not fit whole is left out.
static void add_frame(void *env, void *string, char *stack) {
  static const char of_thread_start[] = "java.lang.Thread.";
  size_t used = strlen(stack), room = HR_JAVA_STACK_SIZE - used;
  char *frame = stack + used;
  if (!hr_java_text(env, string, frame, room)) return;
  size_t length = strlen(frame);
  if (length + 1 < room &&
      (used > 0 || strncmp(frame, of_thread_start, strlen(of_thread_start)) != 0)) {
    stpcpy(frame + length, "\n");
  } else {
    frame[0] = '\0';
  }
}

// Any step may fail: the heap may be full, or the stack.
static void add_frames(void *env, char *stack) {
  static const char throwable[] = "java/lang/Throwable";
  void *to_string = hr_java_method(env, "java/lang/Object", "toString", "()Ljava/lang/String;");
  void *constructor = hr_java_method(env, throwable, "<init>", "()V");
  void *here = hr_java_invoke(env, NEW_OBJECT_A, hr_java_class(env, throwable), constructor);
  void *frames =
      here ? hr_java_call(env, here, throwable, "getStackTrace", "()[Ljava/lang/StackTraceElement;")
           : NULL;
  int32_t count = frames ? HR_JNI(env, GET_ARRAY_LENGTH, int32_t, void *)(env, frames) : 0;
  for (int32_t i = 0; i < count && i < MOST_FRAMES; i++) {
    void *frame = HR_JNI(env, GET_OBJECT_ARRAY_ELEMENT, void *, void *, int32_t)(env, frames, i);
    add_frame(env, hr_java_invoke(env, CALL_OBJECT_METHOD_A, frame, to_string), stack);
  }
}

char *hr_java_stack(void) {
  void *env = hr_java_env();
  if (env == NULL || HR_JNI(env, EXCEPTION_CHECK, uint8_t)(env)) return NULL;
  char *stack = calloc(1, HR_JAVA_STACK_SIZE);
  if (stack == NULL) return NULL;
  if (HR_JNI(env, PUSH_LOCAL_FRAME, int32_t, int32_t)(env, LOCAL_REFERENCES) == 0) {
    add_frames(env, stack);
    HR_JNI(env, POP_LOCAL_FRAME, void *, void *)(env, NULL);
  }
  HR_JNI(env, EXCEPTION_CLEAR, void)(env);
  return stack;
}
