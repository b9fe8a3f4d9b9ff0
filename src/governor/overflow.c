#include "governor/overflow.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>

#include "governor/announce.h"
#include "governor/events.h"
#include "governor/overflow_slab.h"
#include "governor/profile.h"
#include "governor/state.h"
#include "inspect/family_name.h"
#include "os/pages.h"
#include "os/sys.h"

// A runtime's own guard pages lie within this of the limit.
#define RUNTIME_GUARD (24 * HR_KB)
// It throws within this of its guard. At a thread's start it may open the page too, from far above.
#define THROWING_DISTANCE (40 * HR_KB)
// The kernel reports no address when it has no room for another signal's frame.
#define SIGNAL_FRAME (4 * HR_KB)

bool hr_thread_is_shrunk(const hr_thread *thread) {
  const hr_stack *stack = &thread->stack;
  const hr_asked *asked = &thread->family->asked;
  return stack->high != 0 && stack->high - stack->limit < asked->span - asked->guard;
}

static void record(hr_thread *self, size_t outgrown) {
  hr_family *family = self->family;
  family->use.overflowed = outgrown;
  hr_family_note_use(family, 0, family->asked.span);
  hr_event_add(HR_EVENT_OVERFLOW, family->use.overflowed, family);
  char name[16] = "", pattern[HR_PROFILE_PATTERN_SIZE];
  hr_syscall(SYS_prctl, PR_GET_NAME, name);
  // Threads of many names may share a start routine, and the rule has to match this one. A name
  // that it only inherited matches no rule.
  hr_family_name(name, pattern, sizeof family->label);
  if (strcmp(pattern, family->label) != 0) stpcpy(family->label, self->named ? pattern : "");
  hr_fact fact = hr_profile_note(family);
  hr_fact_pattern(&fact, pattern);
  snprintf(
      hr_latest_line.text, sizeof hr_latest_line.text,
      "thread '%s' overflowed a stack that was shrunk from %uK to %uK; its family gets the full "
      "size from now on, and --rule '%s=keep' would exempt it everywhere",
      name, (unsigned)fact.full_kb, (unsigned)fact.overflow_kb, pattern);
  hr_announce(&hr_latest_line); // under the lock, or another that overflows could die first
}

// Of several that overflow together any may end the process, so each waits for a written record.
static void blame(hr_thread *self, size_t outgrown) {
  hr_family_use *use = &self->family->use;
  if (use->recorded || !hr_profile_can_save()) return;
  int saved_errno = errno;
  hr_enter();
  if (use->overflowed == 0) record(self, outgrown);
  hr_leave();
  hr_profile_save(NULL);
  use->recorded = true;
  errno = saved_errno;
}

static hr_thread *governed_self(void) { return hr_governor.pid != 0 ? hr_thread_self() : NULL; }

bool hr_overflow_is_mended(uintptr_t address) {
  static atomic_uintptr_t tried; // a second fault there is on a page that the program protected
  const hr_thread *self = hr_thread_self();
  return self != NULL && self->resized && !self->told && address >= self->stack.limit &&
         address < self->stack.high && atomic_exchange(&tried, address) != address;
}

static bool is_at_limit(const hr_stack *stack, uintptr_t address) {
  return address >= stack->low && address < stack->limit + RUNTIME_GUARD;
}

bool hr_overflow_faulted(uintptr_t address, uintptr_t sp) {
  hr_thread *self = governed_self();
  if (self == NULL) return false;
  const hr_stack *stack = &self->stack;
  size_t outgrown = hr_slab_outgrown(self, address);
  bool past_limit = sp < stack->limit + SIGNAL_FRAME && stack->high - sp < self->family->asked.span;
  if (outgrown == 0 && hr_thread_is_shrunk(self) && (is_at_limit(stack, address) || past_limit)) {
    outgrown = stack->high - stack->limit;
  }
  if (outgrown != 0) blame(self, outgrown);
  return outgrown != 0;
}

void hr_overflow_page_opened(uintptr_t address) {
  if ((uintptr_t)__builtin_frame_address(0) - address > THROWING_DISTANCE) return;
  hr_thread *self = governed_self();
  if (self != NULL && hr_thread_is_shrunk(self) && is_at_limit(&self->stack, address)) {
    blame(self, self->stack.high - self->stack.limit);
  }
}
