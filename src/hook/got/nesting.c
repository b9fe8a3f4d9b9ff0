#include "hook/got/nesting.h"

#include <stdatomic.h>

#include "os/libc.h"

static pthread_key_t entered; // before Android 10, _Thread_local allocates
static atomic_bool has_key;

void hr_nesting_start(void) { has_key = hr_libc_create_key(&entered, NULL); }

bool hr_nesting_enter(void) {
  return has_key && !pthread_getspecific(entered) && pthread_setspecific(entered, &entered) == 0;
}

void hr_nesting_leave(void) { pthread_setspecific(entered, NULL); }
