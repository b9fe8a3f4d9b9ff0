// Installs Headroom, deadlocks two threads, and prints its own report. It builds for bionic too.
#include "headroom.h"
#include "inspect/subject.h"

static pthread_mutex_t locks[2];
static _Atomic int holders;

static void *member(void *argument) {
  long index = (long)argument;
  set_name("member-%ld", index);
  pthread_mutex_lock(&locks[index]);
  for (holders++; holders < 2;) usleep(1000);
  pthread_mutex_lock(&locks[1 - index]);
  abort();
}

int main(void) {
  enum { TRIES = 20 };
  pthread_mutexattr_t attributes;
  if (headroom_install() != NULL) return 1;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
  for (long i = 0; i < 2; i++) pthread_mutex_init(&locks[i], &attributes);
  for (long i = 0; i < 2; i++) start(member, i, 0);
  while (holders < 2) usleep(1000);
  for (int i = 0, seen = 0; i < TRIES && !seen; i++) {
    usleep(20 * 1000);
    char *report = headroom_report();
    seen = report && !strstr(report, "\"deadlocks\":[]");
    free(report);
  }
  _exit(headroom_write_report(STDOUT_FILENO));
}
