#include "governor/naming.h"

#include "governor/lifecycle.h"
#include "governor/options.h"
#include "governor/profile_hooks.h"
#include "governor/resize.h"
#include "governor/state.h"
#include "inspect/family_name.h"

static void move_to(hr_thread *thread, hr_family *family) {
  hr_thread_uncount(thread);
  hr_watch_members(thread->family);
  hr_thread_set_family(thread, family);
  hr_thread_count(thread);
  hr_watch_birth(family);
  if (thread->stack.high == 0 || thread->pinned) return;
  if (hr_stack_span(&thread->stack) > family->policy.span) {
    hr_trim(thread, family->policy.span, 1);
  } else if (!family->policy.elastic || !hr_governor.pressure) {
    hr_regrow(thread);
  }
}

static void apply_rules(hr_ticket ticket, const hr_creator *creator, const char *name) {
  const hr_rule *rule =
      hr_rules_match(&hr_options.rules, name, creator->library, creator->start_library);
  hr_enter();
  hr_thread *thread = hr_ticket_thread(ticket);
  if (thread != NULL && hr_thread_alive(thread)) {
    hr_asked asked = thread->family->asked;
    hr_family *family =
        rule != thread->family->rule ? hr_family_find(creator, &asked, rule, "") : NULL;
    if (family != NULL) move_to(thread, family);
    hr_family_name(name, thread->family->label, sizeof thread->family->label);
    hr_thread_uncount(thread);
    hr_stack_drop_spare(&thread->stack);
    if (family != NULL) thread->born_span = hr_stack_span(&thread->stack);
    hr_thread_count(thread);
  }
  hr_leave();
}

void hr_thread_named(pthread_t handle, const char *name) {
  // prctl may be called from a signal handler, or from a child of vfork.
  if (!hr_try_enter(HR_SECOND)) return;
  hr_thread *thread = hr_thread_find(handle);
  if (thread == NULL || !hr_thread_alive(thread)) {
    hr_leave();
    return;
  }
  hr_ticket ticket = {thread, thread->serial, false};
  hr_creator creator = thread->family->creator;
  const hr_runtime *runtime = hr_thread_runtime(thread);
  bool starting = thread == hr_thread_self() && !thread->named;
  thread->named |= starting;
  bool has_rules = runtime == NULL && hr_options.rules.count != 0;
  if (!has_rules) hr_family_name(name, thread->family->label, sizeof thread->family->label);
  hr_leave();
  // A runtime's thread had its full name at creation; the kernel's is a part of it.
  if (runtime != NULL && starting) runtime->started(thread->argument);
  if (has_rules) apply_rules(ticket, &creator, name);
  hr_learn_watch_trimmed();
}

static bool may_own_guard(uintptr_t caller) {
  hr_creator asker;
  hr_creator_find(caller, 0, &asker);
  return asker.library[0] == '\0' || (asker.builtin != NULL && asker.builtin->owns_guard);
}

bool hr_thread_tell_bounds(pthread_t handle, uintptr_t caller, hr_bounds *bounds) {
  if (hr_governor.pid == 0) return false;
  bool rule_may_unpin = hr_options.rules.count != 0 && !may_own_guard(caller);
  hr_enter();
  hr_thread *thread = hr_thread_find(handle);
  bool ours = thread != NULL && thread->stack.high != 0;
  if (ours) {
    bool runtime_itself = !thread->told && thread == hr_thread_self() && hr_thread_runtime(thread);
    if (hr_thread_alive(thread)) {
      thread->pinned |= !runtime_itself && !(rule_may_unpin && thread->family->policy.insisted);
      if (thread->pinned) hr_list_remove(&thread->link);
    }
    thread->told = true;
    thread->shown |= !runtime_itself;
    *bounds = hr_thread_bounds(thread);
  }
  hr_leave();
  return ours;
}
