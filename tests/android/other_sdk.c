// The native half of Api.hookLikeAnotherSdk: a hook on libart's pthread_create that counts calls.
#include <jni.h>
#include <pthread.h>
#include <stdatomic.h>

#include "programs/other_hooker.h"

typedef int create_function(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

static create_function *next;
static atomic_int calls;

static int count_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *),
                        void *argument) {
  int error = next(thread, attributes, start, argument);
  calls++; // afterwards, so that this is the caller that the next hook sees
  return error;
}

JNIEXPORT jint Java_Api_hookLikeAnotherSdk(JNIEnv *env, jclass class) {
  (void)env, (void)class;
  if (next) return calls;
  uintptr_t *slot = find_slot("libart.so", "pthread_create");
  next = (create_function *)overwrite_slot(slot, (uintptr_t)count_create);
  return 0;
}
