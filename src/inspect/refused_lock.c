// The lock that closes a cycle of priority-inheriting mutexes.
//
// The kernel refuses the call that would close such a cycle, and glibc and musl then wait for ever
// on a zero in their own frame. But the kernel has already marked the lock as having a waiter.
#include "inspect/futex.h"
#include "inspect/maps.h"
#include "inspect/steps.h"

enum { PARKING_FRAME = 256, REACH = 8 << 20, CHUNK_WORDS = 128, STACK_WORDS = 64 };

typedef struct {
  const hr_snapshot *snapshot;
  hr_thread_view *refused;
} search;

static bool is_blocked_by(const search *find, const hr_thread_view *thread) {
  for (size_t steps = find->snapshot->thread_count; steps > 0; steps--) {
    if (thread == NULL || !hr_wait_is_inheriting(thread)) return false;
    thread = hr_snapshot_find(find->snapshot, thread->owner_tid);
    if (thread && thread->tid == find->refused->tid) return true;
  }
  return false;
}

// Takes the word at `address` for the lock, if it is marked, and waiting for it closes a cycle.
static bool try_lock(search *find, hr_word address, uint32_t word, bool may_have_waiters) {
  const hr_snapshot *snapshot = find->snapshot;
  if (word >> 30 != HR_FUTEX_WAITERS >> 30) return false;
  const hr_thread_view *owner = hr_snapshot_find(snapshot, (int32_t)(word & HR_FUTEX_TID));
  if (!is_blocked_by(find, owner)) return false;
  for (size_t i = 0; i < snapshot->thread_count; i++) {
    const hr_thread_view *other = snapshot->threads[i];
    if (other->futex == address && !may_have_waiters) return false;
  }
  find->refused->state = HR_ON_MUTEX;
  find->refused->lock = address;
  find->refused->owner_tid = owner->inner_tid;
  return true;
}

// Looks around a lock of the same chain. Reading a stack would make its pages count as used.
static bool search_mapping(const hr_mapping *mapping, void *context) {
  search *find = context;
  hr_word start = (hr_word)mapping->start, size = (hr_word)mapping->end - start, near = 0;
  for (size_t i = 0; i < find->snapshot->thread_count; i++) {
    const hr_thread_view *thread = find->snapshot->threads[i];
    if (thread->stack_pointer - start < size) return true;
    if (thread->futex - start < size && is_blocked_by(find, thread)) near = thread->futex;
  }
  uint32_t words[CHUNK_WORDS];
  hr_word at = near - start > REACH ? (near - REACH) / sizeof words * sizeof words : start;
  for (; near && at < mapping->end && at < near + REACH; at += sizeof words) {
    if (!hr_proc_peek(&find->snapshot->proc, at, words, sizeof words)) break;
    for (size_t i = 0; i < CHUNK_WORDS; i++) {
      if (try_lock(find, at + i * sizeof *words, words[i], false)) return false;
    }
  }
  return true;
}

void hr_wait_identify_refused(hr_snapshot *snapshot, hr_thread_view *thread) {
  enum { MUSL_LOCK_AT = 4 };
  hr_proc *proc = &snapshot->proc;
  if (!thread->holds_inheriting_lock || thread->futex_value != 0 ||
      hr_snapshot_libc(snapshot) == HR_BIONIC ||
      thread->futex - thread->stack_pointer > PARKING_FRAME) {
    return;
  }
  search find = {snapshot, thread};
  hr_maps_each(hr_proc_path(proc, "maps"), search_mapping, &find);
  // It lies elsewhere, or has a real waiter too. The refused call's frames may still point at it.
  for (int i = 0; i < STACK_WORDS && thread->lock == 0; i++) {
    hr_word mutex = hr_proc_peek_word(proc, thread->stack_pointer, i);
    for (hr_word at = mutex; at - mutex <= MUSL_LOCK_AT && thread->lock == 0; at += MUSL_LOCK_AT)
      try_lock(&find, at, (uint32_t)hr_proc_peek_number(proc, at, sizeof(uint32_t)), true);
  }
}
