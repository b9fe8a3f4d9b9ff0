#include "art/probe.h"

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

#include "art/java.h"
#include "art/thread_layout.h"
#include "os/pages.h"

enum { ATTACH_CURRENT_THREAD = 4, DETACH_CURRENT_THREAD = 5 }; // places in the JavaVM's table

static void *witness(void *vm) {
  struct {
    int32_t version;
    const char *name;
    void *group;
  } arguments = {HR_JNI_VERSION, "headroom-probe", NULL};
  void *env = NULL, *words[2] = {NULL, NULL};
  if (HR_JNI(vm, ATTACH_CURRENT_THREAD, int32_t, void **, void *)(vm, &env, &arguments) != 0) {
    return NULL;
  }
  hr_pages_read(words, (uintptr_t)env, sizeof words);
  hr_art_layout_learn(words[1]); // what follows a JNIEnv's function table is its art::Thread
  HR_JNI(vm, DETACH_CURRENT_THREAD, int32_t)(vm);
  return vm;
}

static bool run_witness(size_t stack) {
  pthread_attr_t attributes;
  pthread_t thread;
  void *attached = NULL;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack);
  if (pthread_create(&thread, &attributes, witness, hr_java_vm()) == 0) {
    pthread_join(thread, &attached);
  }
  pthread_attr_destroy(&attributes);
  return attached != NULL;
}

const char *hr_art_probe(void) {
  static bool done;
  static char sentence[96];
  // The smaller one first: glibc might give the second the stack of the first.
  done = done || (run_witness(256 * HR_KB) && run_witness(384 * HR_KB));
  if (!done) return "no thread could be started to examine ART";
  if (hr_art_layout_failure() == NULL) return NULL;
  snprintf(sentence, sizeof sentence, "this ART cannot be verified: %s", hr_art_layout_failure());
  return sentence;
}
