// A third party's library that starts threads, and imports what such libraries do.

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

static void *report_stack(void *size) {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) abort();
  pthread_attr_getstacksize(&attributes, size);
  pthread_attr_destroy(&attributes);
  return NULL;
}

// Runs a default-size thread to its end. Returns the size of its stack, or 0.
size_t spawner_run(void) {
  pthread_t thread;
  size_t size = 0;
  return pthread_create(&thread, NULL, report_stack, &size) || pthread_join(thread, NULL) ? 0
                                                                                          : size;
}

void *spawner_allocate(size_t size) { return malloc(size); }
void spawner_free(void *block) { free(block); }
void *spawner_map(size_t size) { return mmap(NULL, size, 0, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); }
