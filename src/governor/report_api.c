// The functions of headroom.h that report, and the thread that calls the listener.
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#include "governor/events.h"
#include "governor/fork.h"
#include "governor/self_report.h"
#include "governor/state.h"
#include "headroom.h"
#include "os/sys.h"

enum { FIRST_CAPACITY = 16 * 1024, LISTENER_STACK = 512 * 1024 };

typedef struct {
  char *text;
  size_t length, capacity;
  bool failed;
} growing_text;

static void append(const char *text, size_t length, void *context) {
  growing_text *all = context;
  if (!all->failed && all->length + length >= all->capacity) {
    all->capacity = all->capacity ? 2 * all->capacity : FIRST_CAPACITY;
    char *grown = realloc(all->text, all->capacity);
    all->failed = grown == NULL;
    if (grown) all->text = grown;
  }
  if (all->failed) return;
  memcpy(all->text + all->length, text, length);
  all->length += length;
  all->text[all->length] = '\0';
}

char *headroom_report(void) {
  growing_text all = {0};
  int error = hr_report_self(append, &all);
  if (error == 0 && !all.failed) return all.text;
  free(all.text);
  errno = error ? error : ENOMEM;
  return NULL;
}

typedef struct {
  int fd, error;
} destination;

static void write_all(const char *text, size_t length, void *context) {
  destination *to = context;
  while (length > 0 && to->error == 0) {
    long written = hr_syscall(SYS_write, to->fd, text, length);
    if (written < 0 && written != -EINTR) to->error = (int)-written;
    if (written > 0) text += written, length -= (size_t)written;
  }
}

int headroom_write_report(int fd) {
  destination to = {fd, 0};
  int error = hr_report_self(write_all, &to);
  return error ? error : to.error;
}

// Under the governor's lock.
static struct {
  headroom_listener call;
  void *context;
  long process;    // in which its thread runs
  unsigned events; // that it has seen
} listening;

static bool next_alert(headroom_alert *alert, char *name) {
  unsigned written = (unsigned)hr_events.written;
  if (written - listening.events > HR_EVENTS_KEPT) listening.events = written - HR_EVENTS_KEPT;
  while (listening.events != written) {
    const hr_event *event = &hr_events.ring[listening.events++ % HR_EVENTS_KEPT];
    if (event->kind != HR_EVENT_STORM && event->kind != HR_EVENT_LEAK) continue;
    snprintf(name, HR_FAMILY_NAME_SIZE, "%s", hr_family_title(event->family));
    *alert = (headroom_alert){event->kind == HR_EVENT_STORM ? HEADROOM_STORM : HEADROOM_LEAK, name,
                              event->family->members, event->family->unjoined};
    return true;
  }
  return false;
}

static void *deliver_alerts(void *unused) {
  hr_syscall(SYS_prctl, PR_SET_NAME, "headroom-alerts");
  for (;;) {
    char name[HR_FAMILY_NAME_SIZE];
    headroom_alert alert;
    hr_enter();
    while (listening.call != NULL && !next_alert(&alert, name)) hr_event_await();
    headroom_listener call = listening.call;
    void *context = listening.context;
    if (call == NULL) listening.process = 0;
    hr_leave();
    if (call == NULL) return unused;
    call(&alert, context);
  }
}

// The thread takes none of the signals that the program expects on its own threads.
static int start_delivering(size_t stack_size) {
  pthread_attr_t attributes;
  pthread_t thread;
  sigset_t all, earlier;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_size);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &earlier);
  int error = pthread_create(&thread, &attributes, deliver_alerts, NULL);
  pthread_sigmask(SIG_SETMASK, &earlier, NULL);
  pthread_attr_destroy(&attributes);
  return error;
}

int headroom_listen(headroom_listener listener, void *context) {
  long pid = hr_syscall(SYS_getpid);
  hr_fork_notice();
  hr_enter();
  bool starts = listener != NULL && listening.process != pid;
  listening.call = listener;
  listening.context = context;
  if (listener == NULL) hr_event_wake();
  if (starts) listening.process = pid, listening.events = (unsigned)hr_events.written;
  size_t stack_size = LISTENER_STACK + hr_governor.top_overhead;
  hr_leave();
  int error = starts ? start_delivering(stack_size) : 0;
  if (error != 0) {
    hr_enter();
    listening.process = 0;
    hr_leave();
  }
  return error;
}
