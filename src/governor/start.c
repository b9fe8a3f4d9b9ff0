#include "governor/start.h"

#include <sys/mman.h>

#include "governor/board.h"
#include "governor/dead_stacks.h"
#include "governor/fork.h"
#include "governor/lifecycle.h"
#include "governor/options.h"
#include "governor/profile_hooks.h"
#include "governor/reserve.h"
#include "governor/state.h"
#include "os/pages.h"
#include "os/say.h"
#include "os/sys.h"

// A sanitizer keeps shadow memory and bounds for each stack.
#define WEAK __attribute__((weak, visibility("default")))
WEAK void __asan_init(void);
WEAK void __hwasan_init(void);
WEAK void __msan_init(void);
WEAK void __tsan_init(void);

static void complain(const char *sentence) { hr_say("%s; ignored", sentence); }

static void start(void) {
  hr_say_start();
  if (__asan_init || __hwasan_init || __msan_init || __tsan_init) {
    hr_say("this program is built with a sanitizer, so it is not governed");
    return;
  }
  hr_options_read_environment(complain);
  if (!hr_libc_create_key(&hr_governor.key, hr_thread_end) || !hr_fork_watch()) {
    hr_say("no thread key or fork handler is left, so this program is not governed");
    return;
  }
  hr_governor.top_overhead = hr_libc_top_overhead();
  hr_governor_library_loaded();
  hr_learn_options_changed();
  if (!hr_options.observe) hr_libc_cap_arenas();
  hr_start_time = hr_sys_now();
  hr_governor.pid = (int)hr_syscall(SYS_getpid);
  hr_governor.active = true;
}

void hr_governor_start(const hr_runtime *runtime) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (hr_governor.pid != 0) return;
  hr_governor.runtime = runtime;
  pthread_once(&once, start);
}

bool hr_governor_pause(void) {
  hr_fork_notice();
  hr_enter();
  hr_governor.active = false;
  hr_reserve_release(SIZE_MAX);
  hr_release_unused_stacks();
  bool needed = false;
  for (hr_thread *thread = NULL; !needed && (thread = hr_thread_next(thread)) != NULL;) {
    needed = thread->creating || !thread->detached ||
             (thread->stack.high != 0 && hr_thread_alive(thread));
  }
  hr_leave();
  return needed;
}

void hr_governor_library_loaded(void) {
  if ((hr_stack_access() & PROT_EXEC) != 0 || !hr_objects_need_executable_stacks()) return;
  hr_enter();
  hr_stack_allow_execution();
  for (hr_thread *thread = NULL; (thread = hr_thread_next(thread)) != NULL;) {
    if (thread->stack.high == 0) continue;
    hr_stack opened = thread->stack;
    // A runtime's own guard page lies just above the guard that it was told of.
    if (hr_thread_alive(thread) && hr_thread_runtime(thread))
      opened.limit += thread->told_guard + hr_page_size();
    hr_stack_reopen(&opened);
  }
  hr_leave();
}
