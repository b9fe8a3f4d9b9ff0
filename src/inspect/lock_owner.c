// Tells libc's mutexes from other futexes, and reads their owners.
//
// A static program does not show which libc it has, so glibc's and musl's mutexes are known by
// their contents: every field must agree with the call that the waiter made.
#include "inspect/futex.h"
#include "inspect/steps.h"

enum { MOST_TIDS = 1 << 22, CONTENDED = 2 };

// The words around a futex.
typedef struct {
  uint32_t before, word, after[4];
} neighbours;

static unsigned command_of(const hr_thread_view *thread) {
  return thread->futex_operation & HR_FUTEX_COMMAND;
}

bool hr_wait_is_inheriting(const hr_thread_view *thread) {
  return thread->futex != 0 &&
         (command_of(thread) == HR_FUTEX_LOCK_PI || command_of(thread) == HR_FUTEX_LOCK_PI2);
}

// Each of the three is true if this is its libc's mutex, and then sets `owner` if one is recorded.
static bool is_glibc_mutex(const hr_thread_view *thread, const neighbours *at, unsigned word_size,
                           uint32_t *owner) {
  enum { TYPE = 3, RECURSIVE = 1, ROBUST = 16, PRIORITY_CEILING = 64, KNOWN_FLAGS = 0x3f3 };
  const uint32_t ceiling_bits = 0xfff80000;
  uint32_t depth = at->after[0], recorded = at->after[1], value = thread->futex_value;
  uint32_t users = at->after[word_size == 8 ? 2 : 3], kind = at->after[word_size == 8 ? 3 : 2];
  if (command_of(thread) != HR_FUTEX_WAIT && thread->wake_ms == HR_UNKNOWN) return false;
  if (kind & ~(uint32_t)KNOWN_FLAGS || users == 0 || users >= MOST_TIDS) return false;
  if (recorded == 0 || recorded >= MOST_TIDS) return false;
  *owner = recorded;
  if (kind & ROBUST) return value & HR_FUTEX_WAITERS && (at->word & HR_FUTEX_TID) == recorded;
  if (kind & PRIORITY_CEILING) return (value & ~ceiling_bits) == CONTENDED && depth > 0;
  return value == CONTENDED && at->word <= CONTENDED && (depth > 0) == ((kind & TYPE) == RECURSIVE);
}

static bool is_musl_mutex(const hr_thread_view *thread, const neighbours *at, uint32_t *owner) {
  enum { OWNED_TYPES = 0x0f, SHARED = 0x80, NORMAL_LOCKED = 16 };
  uint32_t type = at->before, waiters = at->after[0], holder = at->word & HR_FUTEX_TID;
  bool is_private = thread->futex_operation & HR_FUTEX_PRIVATE;
  if (command_of(thread) != HR_FUTEX_WAIT || !(thread->futex_value & HR_FUTEX_WAITERS) ||
      type & ~(uint32_t)(OWNED_TYPES | SHARED) || is_private == !!(type & SHARED) || waiters == 0 ||
      waiters >= MOST_TIDS || holder >= MOST_TIDS) {
    return false;
  }
  *owner = type & OWNED_TYPES ? holder : 0;
  return *owner != 0 || thread->futex_value == (HR_FUTEX_WAITERS | NORMAL_LOCKED);
}

// A normal mutex is the value 2 and nothing else, and so is a fresh condition variable.
static bool is_bionic_mutex(const hr_thread_view *thread, const neighbours *at, unsigned word_size,
                            uint32_t *owner) {
  enum { LOCK_STATE = 3, TYPE_SHIFT = 14, RECURSIVE = 1, ERROR_CHECKING = 2 };
  uint32_t type = at->word >> TYPE_SHIFT & 3;
  *owner = word_size == 4 ? at->word >> 16 : at->after[0];
  return (type == RECURSIVE || type == ERROR_CHECKING) && *owner != 0 && *owner < MOST_TIDS &&
         (thread->futex_value & LOCK_STATE) == CONTENDED &&
         (thread->futex_value >> TYPE_SHIFT & 3) == type;
}

static void set_lock(hr_thread_view *thread, hr_state state, hr_word lock, uint32_t owner) {
  thread->state = state;
  thread->lock = lock;
  thread->owner_tid = (int32_t)owner;
}

void hr_wait_identify(hr_snapshot *snapshot, hr_thread_view *thread) {
  const hr_proc *proc = &snapshot->proc;
  if (snapshot->runtime == HR_ART && hr_wait_identify_art_futex(snapshot, thread)) return;
  neighbours at = {0};
  if (!hr_proc_peek(proc, thread->futex - sizeof at.before, &at, sizeof at)) {
    // The lock lies at an edge of its mapping.
    hr_proc_peek(proc, thread->futex, &at.word, sizeof at - sizeof at.before);
  }
  uint32_t owner = at.word & HR_FUTEX_TID; // of an inheriting lock, by the kernel's own rule
  hr_word lock = thread->futex;
  if (hr_wait_is_inheriting(thread)) {
    set_lock(thread, HR_ON_MUTEX, lock, owner);
    return;
  }
  if (hr_snapshot_libc(snapshot) == HR_BIONIC) {
    if (!is_bionic_mutex(thread, &at, HR_WORD_SIZE(proc), &owner)) return;
  } else if (hr_snapshot_libc(snapshot) == HR_MUSL ||
             !is_glibc_mutex(thread, &at, HR_WORD_SIZE(proc), &owner)) {
    if (hr_snapshot_libc(snapshot) == HR_GLIBC || !is_musl_mutex(thread, &at, &owner)) return;
    if (owner == 0) hr_snapshot_note(snapshot, HR_NOTE_NO_OWNER);
    lock -= sizeof at.before;
  }
  set_lock(thread, HR_ON_MUTEX, lock, owner);
}

// glibc and bionic join by waiting for the tid that lies at the top of the other thread's stack.
static void identify_join(const hr_snapshot *snapshot, hr_thread_view *thread) {
  const hr_thread_view *other = hr_snapshot_find(snapshot, (int32_t)thread->futex_value);
  if (other && other != thread && !(thread->futex_operation & HR_FUTEX_PRIVATE) &&
      thread->futex - other->stack_start < other->stack_size) {
    set_lock(thread, HR_JOINING, thread->futex, thread->futex_value);
  }
}

void hr_wait_identify_late(hr_snapshot *snapshot, hr_thread_view *thread) {
  if (thread->state == HR_SLEEPING && snapshot->runtime == HR_ART) {
    hr_wait_identify_art_thin_lock(snapshot, thread);
  } else if (thread->state == HR_ON_FUTEX && thread->futex != 0) {
    identify_join(snapshot, thread);
    hr_wait_identify_refused(snapshot, thread);
  }
}
