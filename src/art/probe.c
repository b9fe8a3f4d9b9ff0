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

static bool run_witnesses(void) {
  enum { WITNESSES = 2 };
  pthread_attr_t attributes;
  pthread_t threads[WITNESSES];
  size_t started = 0, attached = 0;
  pthread_attr_init(&attributes);
  for (; started < WITNESSES; started++) {
    pthread_attr_setstacksize(&attributes, (256 + 128 * started) * HR_KB);
    if (pthread_create(&threads[started], &attributes, witness, hr_java_vm()) != 0) break;
  }
  pthread_attr_destroy(&attributes);
  for (void *result = NULL; started > 0; attached += result != NULL) {
    pthread_join(threads[--started], &result);
  }
  return attached == WITNESSES;
}

const char *hr_art_probe(void) {
  static bool done;
  static char sentence[96];
  done = done || run_witnesses();
  if (!done) return "no thread could be started to examine ART";
  if (hr_art_layout_failure() == NULL) return NULL;
  snprintf(sentence, sizeof sentence, "this ART cannot be verified: %s", hr_art_layout_failure());
  return sentence;
}
