#include "hook/got/nesting.h"

#include <pthread.h>

static pthread_key_t entered; // before Android 10, _Thread_local allocates
static bool has_key;

static void make_key(void) { has_key = pthread_key_create(&entered, NULL) == 0; }

bool hr_nesting_enter(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, make_key);
  return has_key && !pthread_getspecific(entered) && pthread_setspecific(entered, &entered) == 0;
}

void hr_nesting_leave(void) { pthread_setspecific(entered, NULL); }
