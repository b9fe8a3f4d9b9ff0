// Who holds the Java monitor that an ART thread waits for. Fields are found by their values.
#include <string.h>

#include "inspect/steps.h"

typedef struct {
  uint32_t thin_lock_id, tid;
} thread_ids;

// An art::Thread starts with its state, its suspend counts, its thin-lock id and its tid.
static thread_ids read_ids(const hr_proc *proc, hr_word art_thread) {
  uint32_t words[5];
  if (!hr_proc_peek(proc, art_thread, words, sizeof words)) return (thread_ids){0};
  const uint32_t *ids = words[2] != 0 ? &words[2] : &words[3];
  return ids[0] <= UINT16_MAX ? (thread_ids){ids[0], ids[1]} : (thread_ids){0};
}

static void set_monitor(hr_thread_view *thread, hr_word lock, hr_word owner_tid) {
  thread->state = HR_ON_MONITOR;
  thread->lock = lock;
  thread->owner_tid = (int32_t)owner_tid;
  thread->wake_ms = HR_UNKNOWN; // a timeout here only makes ART look again
}

// ART names each of its locks and conditions, in one of the two words before the futex. A fat
// monitor's waiters are on its lock from Android 11, and on a condition of that lock before.
bool hr_wait_identify_art_futex(const hr_snapshot *snapshot, hr_thread_view *thread) {
  static const char lock_name[] = "a monitor lock", condition_name[] = "monitor contenders";
  const hr_proc *proc = &snapshot->proc;
  hr_word name_at = hr_proc_peek_word(proc, thread->futex & -(hr_word)HR_WORD_SIZE(proc),
                                      thread->futex % HR_WORD_SIZE(proc) ? -1 : -2);
  char name[sizeof condition_name];
  if (name_at - snapshot->libart.start >= snapshot->libart.size ||
      !hr_proc_peek(proc, name_at, name, sizeof name)) {
    return false;
  }
  if (memcmp(name, lock_name, sizeof lock_name) == 0) {
    set_monitor(thread, thread->futex, hr_proc_peek_number(proc, thread->futex + 4, 4));
    return true;
  }
  if (memcmp(name, condition_name, sizeof condition_name) == 0) {
    // The condition ends with a 32-bit count. The monitor's own count and its owner follow.
    set_monitor(thread, thread->futex,
                read_ids(proc, hr_proc_peek_word(proc, thread->futex + 8, 1)).tid);
    return true;
  }
  return memcmp(name, "a thread wait ", sizeof "a thread wait") == 0;
}

// Nearly every frame of ART holds a pointer to the art::Thread. Returns it, or 0.
static hr_word find_art_thread(const hr_proc *proc, hr_thread_view *thread) {
  enum { SEARCHED_WORDS = 512, ALIGNMENT = 8, LOWEST_ADDRESS = 0x10000 };
  for (int i = 0; i < SEARCHED_WORDS && thread->stack_pointer != 0; i++) {
    hr_word word = hr_proc_peek_word(proc, thread->stack_pointer, i);
    if (word < LOWEST_ADDRESS || word % ALIGNMENT ||
        word - thread->stack_start < thread->stack_size)
      continue;
    thread_ids ids = read_ids(proc, word);
    if (ids.tid != (uint32_t)thread->inner_tid || ids.thin_lock_id == 0) continue;
    thread->thin_lock_id = (uint16_t)ids.thin_lock_id;
    return word;
  }
  return 0;
}

// The object that a thread tries to lock is the third word after its stack's start and size.
static hr_word find_entered_object(const hr_proc *proc, const hr_thread_view *thread,
                                   hr_word art_thread) {
  enum { SEARCHED_WORDS = 80, AFTER_STACK_START = 4 };
  for (int i = 0; i < SEARCHED_WORDS; i++) {
    hr_word start = hr_proc_peek_word(proc, art_thread, i);
    hr_word size = hr_proc_peek_word(proc, art_thread, i + 1);
    bool is_main = thread->birth_order == 0; // its stack is mapped only as far as it has grown
    if (start < thread->stack_pointer && thread->stack_pointer - start < size && size < start &&
        (is_main || size <= thread->stack_size)) {
      return hr_proc_peek_word(proc, art_thread, i + AFTER_STACK_START);
    }
  }
  return 0;
}

// A contended thin lock becomes fat as soon as its owner can be suspended. Until then, the waiter
// polls, with short sleeps.
void hr_wait_identify_art_thin_lock(hr_snapshot *snapshot, hr_thread_view *thread) {
  enum { LONGEST_POLL_MS = 5, LOCK_WORD_AT = 4, STATE_SHIFT = 30 };
  const hr_proc *proc = &snapshot->proc;
  if (thread->has_deadline || thread->wake_ms > LONGEST_POLL_MS) return;
  hr_word art_thread = find_art_thread(proc, thread);
  hr_word object = art_thread ? find_entered_object(proc, thread, art_thread) : 0;
  uint32_t lock_word = (uint32_t)hr_proc_peek_number(proc, object + LOCK_WORD_AT, 4);
  uint16_t owner_id = (uint16_t)lock_word;
  if (object == 0 || lock_word >> STATE_SHIFT != 0 || owner_id == 0) return;

  int32_t owner_tid = 0;
  for (size_t i = 0; i < snapshot->thread_count; i++) {
    hr_thread_view *other = snapshot->threads[i];
    if (!snapshot->thin_lock_ids_read) find_art_thread(proc, other);
    if (other->thin_lock_id == owner_id) owner_tid = other->inner_tid;
  }
  snapshot->thin_lock_ids_read = true;
  set_monitor(thread, object, (hr_word)owner_tid);
  thread->polls = true;
}
