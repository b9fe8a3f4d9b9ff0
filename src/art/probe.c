#include "art/probe.h"

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

#include "art/java.h"
#include "art/thread_layout.h"
#include "os/pages.h"

// Returns NULL if it could not attach.
static void *witness(void *unused) {
  (void)unused;
  void *env = hr_java_attach("headroom-probe", NULL, false);
  if (env == NULL) return NULL;
  hr_art_layout_learn((void *)hr_java_thread_of((uintptr_t)env));
  hr_java_detach();
  return env;
}

static bool run_witnesses(void) {
  enum { WITNESSES = 2 };
  pthread_attr_t attributes;
  pthread_t threads[WITNESSES];
  size_t started = 0, attached = 0;
  pthread_attr_init(&attributes);
  for (; started < WITNESSES; started++) {
    pthread_attr_setstacksize(&attributes, (256 + 128 * started) * HR_KB);
    if (pthread_create(&threads[started], &attributes, witness, NULL) != 0) break;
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
