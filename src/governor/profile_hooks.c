#include "governor/profile_hooks.h"

#include <errno.h>
#include <stdlib.h>

#include "governor/backoff.h"
#include "governor/fork.h"
#include "governor/heap_use.h"
#include "governor/high_water.h"
#include "governor/options.h"
#include "governor/overflow.h"
#include "governor/overflow_handler.h"
#include "governor/overflow_slab.h"
#include "governor/overflow_stack.h"
#include "governor/profile.h"
#include "governor/state.h"
#include "headroom.h"
#include "os/pages.h"
#include "os/say.h"
#include "os/sys.h"

// Many processes are killed and never exit, so new marks are saved as threads end, this seldom.
#define SAVE_INTERVAL (10 * HR_SECOND)

typedef enum { IF_NEWS, ON_REQUEST, AT_EXIT } occasion;

static atomic_bool trimmed, stacks_wanted, unsaved;
static _Atomic uint64_t next_save;

static void start_measuring(void) {
  if (!atomic_exchange(&hr_measuring, true)) next_save = hr_sys_coarse_now() + SAVE_INTERVAL;
}

static int save(occasion why) {
  int saved_errno = errno, error = EAGAIN;
  if (hr_try_enter(HR_SECOND)) {
    bool news = hr_high_water_survey(why == AT_EXIT);
    news |= atomic_exchange(&unsaved, false);
    hr_leave();
    error = why != IF_NEWS || news || hr_backoff_has_news() ? hr_backoff_save(why == AT_EXIT) : 0;
  }
  errno = saved_errno;
  return error;
}

__attribute__((destructor)) static void save_at_exit(void) {
  if (hr_measuring && (hr_family_count != 0 || !hr_profile_exists())) save(AT_EXIT);
}

int headroom_save_profile(void) {
  hr_fork_notice();
  return save(ON_REQUEST);
}

void headroom_set_enabled(int enabled) {
  int saved_errno = errno;
  hr_backoff_set_enabled(enabled != 0);
  errno = saved_errno;
}

void hr_learn_heap_exhausted(void) {
  int saved_errno = errno;
  if (!hr_try_enter(HR_SECOND)) return;
  bool news = hr_profile_note_heap_exhausted();
  hr_leave();
  if (news) {
    hr_say(
        "the Java heap ran short after its limit was lowered from %zuM to %zuM; later runs keep "
        "twice that, and --no-heap would keep all of it",
        hr_heap.first_limit / HR_MB, hr_heap.limit / HR_MB);
    hr_profile_save(NULL);
  }
  errno = saved_errno;
}

static void on_heap_peak(size_t peak, bool exhausted) {
  (void)peak;
  if (hr_measuring) unsaved = true;
  if (exhausted) hr_learn_heap_exhausted();
}

void hr_learn_options_changed(void) {
  static atomic_bool started;
  int saved_errno = errno;
  hr_heap.watcher = on_heap_peak;
  hr_backoff_refresh(hr_profile_open());
  if (hr_options.profile[0] != '\0') start_measuring();
  // Unlike an option that is left at its default, this asks for the switch to be turned on.
  const char *disable = atomic_exchange(&started, true) ? NULL : getenv("HEADROOM_DISABLE");
  if (disable != NULL && disable[0] != '\0' && !hr_options.disable) hr_backoff_set_enabled(true);
  errno = saved_errno;
}

void hr_learn_acted(void) {
  int saved_errno = errno;
  start_measuring();
  if (hr_backoff_acted()) hr_overflow_handlers_install();
  errno = saved_errno;
}

// The survey and the file take more stack than a very small thread may have.
static bool can_save(const hr_thread *self) { return self->family->policy.span >= HR_LEAST_STACK; }

hr_newborn hr_learn_thread_beginning(hr_thread *self) {
  hr_high_water_note_top(self);
  return (hr_newborn){can_save(self), hr_thread_is_shrunk(self)};
}

void hr_learn_thread_began(hr_thread *self, hr_newborn newborn) {
  if (newborn.can_save) hr_backoff_save_switch();
  hr_backoff_announce();
  if (newborn.shrunk) {
    hr_learn_acted();
    hr_enter();
    hr_signal_stack_take(self);
    hr_leave();
  }
  hr_high_water_begin(self);
}

void hr_learn_save_if_due(void) {
  uint64_t due = next_save, now = hr_sys_coarse_now();
  if (hr_measuring && now >= due &&
      atomic_compare_exchange_strong(&next_save, &due, now + SAVE_INTERVAL)) {
    save(IF_NEWS);
  }
}

bool hr_learn_thread_ending(hr_thread *self) {
  if (!hr_measuring) return true;
  int saved_errno = errno;
  hr_enter();
  bool may_save = can_save(self), has_mark = self->family->use.peak != 0;
  bool always_faults = hr_thread_runtime(self) != NULL; // ART discards its stack as it starts
  hr_leave();
  bool touched = !has_mark || always_faults || hr_high_water_has_faulted();
  if (touched && hr_high_water_end(self)) unsaved = true;
  if ((unsaved || hr_backoff_has_news()) && may_save) hr_learn_save_if_due();
  errno = saved_errno;
  return touched;
}

void hr_learn_trimmed(hr_thread *thread) {
  trimmed = true;
  if (thread->watch.armed || hr_thread_runtime(thread) != NULL) return;
  thread->watch.wanted = true;
  stacks_wanted = true;
}

void hr_learn_watch_trimmed(void) {
  if (!trimmed || !atomic_exchange(&trimmed, false)) return;
  hr_learn_acted();
  int saved_errno = errno;
  if (atomic_exchange(&stacks_wanted, false)) hr_signal_stacks_hand_out();
  errno = saved_errno;
}

void hr_learn_released(hr_thread *thread) { hr_slab_leave(thread); }
