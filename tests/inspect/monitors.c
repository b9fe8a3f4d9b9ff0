// The native half of Monitors.java and ReportingApp.java.
#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

void Java_Monitors_lockMutex(void) { pthread_mutex_lock(&mutex); }
void Java_Monitors_lockMutexUnsuspendably(void) { pthread_mutex_lock(&mutex); }

// Root could read a non-dumpable process's files anyway.
void Java_ReportingApp_becomeUndumpable(void) {
  enum { SPARE_UIDS = 1000000 };
  if (geteuid() == 0 && setuid(SPARE_UIDS + getpid()) != 0) abort();
  prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
}
