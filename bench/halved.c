// The baseline: a preload that halves every default stack, ART's Java threads included.
#include <dlfcn.h>
#include <pthread.h>

enum { ART_DEFAULT = 1040 * 1024 };

int pthread_create(pthread_t *thread, const pthread_attr_t *given, void *(*start)(void *),
                   void *argument) {
  int (*next)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *) =
      dlsym(RTLD_NEXT, "pthread_create");
  pthread_attr_t attributes;
  size_t usual = 0, size = 0;
  pthread_attr_init(&attributes);
  pthread_attr_getstacksize(&attributes, &usual);
  if (given != NULL) attributes = *given;
  pthread_attr_getstacksize(&attributes, &size);
  if (size == usual || size == ART_DEFAULT) pthread_attr_setstacksize(&attributes, size / 2);
  return next(thread, &attributes, start, argument);
}
