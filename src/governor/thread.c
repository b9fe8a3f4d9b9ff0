#include "governor/thread.h"

#include <string.h>

#include "governor/state.h"
#include "os/pages.h"

enum { BUCKET_BITS = 10, FIRST_RECORDS = 8 };

typedef hr_thread_block block;

hr_thread_totals hr_threads;
atomic_size_t hr_threads_created;

static hr_thread first_records[FIRST_RECORDS];
static block first_block = {.records = first_records, .capacity = FIRST_RECORDS};
block *hr_thread_blocks = &first_block;
static hr_thread *unused;
static hr_thread *buckets[1 << BUCKET_BITS];

hr_thread *hr_thread_self(void) { return pthread_getspecific(hr_governor.key); }

static bool add_block(void) {
  block *added = hr_pages_allocate(HR_THREAD_BLOCK_SIZE);
  if (added == NULL) return false;
  size_t capacity = (HR_THREAD_BLOCK_SIZE - sizeof *added) / sizeof(hr_thread);
  *added = (block){hr_thread_blocks, (hr_thread *)(added + 1), 0, capacity};
  atomic_thread_fence(memory_order_release); // for a child of fork
  hr_thread_blocks = added;
  return true;
}

hr_thread *hr_thread_new(void) {
  hr_thread *thread = unused;
  if (thread != NULL) {
    unused = thread->next_in_bucket;
  } else if (hr_thread_blocks->used < hr_thread_blocks->capacity || add_block()) {
    thread = &hr_thread_blocks->records[hr_thread_blocks->used++];
  } else {
    return NULL;
  }
  *thread =
      (hr_thread){.state = HR_THREAD_STARTING, .creating = true, .serial = thread->serial + 1};
  hr_list_init(&thread->link);
  return thread;
}

static hr_thread **bucket_of(pthread_t handle) {
  return &buckets[(uint32_t)((uintptr_t)handle >> 6) * 0x9e3779b1U >> (32 - BUCKET_BITS)];
}

static void add_to_unused(hr_thread *thread) {
  thread->state = HR_THREAD_UNUSED;
  thread->next_in_bucket = unused;
  unused = thread;
}

void hr_thread_delete(hr_thread *thread) {
  if (thread->indexed) {
    hr_thread **at = bucket_of(thread->handle);
    while (*at != thread) at = &(*at)->next_in_bucket;
    *at = thread->next_in_bucket;
  }
  hr_list_remove(&thread->link);
  hr_thread_set_family(thread, NULL);
  add_to_unused(thread);
}

hr_thread *hr_thread_next(hr_thread *previous) {
  static block *current; // saves a search on each step of a walk
  if (previous == NULL || current == NULL || previous < current->records ||
      previous >= current->records + current->used) {
    current = hr_thread_blocks;
    while (previous &&
           (previous < current->records || previous >= current->records + current->used)) {
      current = current->next;
    }
  }
  for (hr_thread *thread = previous ? previous + 1 : current->records;; thread = current->records) {
    for (; thread < current->records + current->used; thread++) {
      if (thread->state != HR_THREAD_UNUSED) return thread;
    }
    if (current->next == NULL) return NULL;
    current = current->next;
  }
}

static void add_to_bucket(hr_thread *thread) {
  thread->next_in_bucket = *bucket_of(thread->handle);
  *bucket_of(thread->handle) = thread;
}

void hr_thread_index(hr_thread *thread, pthread_t handle) {
  if (thread->indexed) return;
  thread->handle = *thread->wants_handle = handle;
  thread->indexed = true;
  add_to_bucket(thread);
}

// libc may give a handle again before its old record is freed. The newest comes first.
hr_thread *hr_thread_find(pthread_t handle) {
  hr_thread *thread = *bucket_of(handle);
  while (thread != NULL && thread->handle != handle) thread = thread->next_in_bucket;
  return thread;
}

static size_t shortfall(const hr_thread *thread, size_t from) {
  size_t span = hr_stack_span(&thread->stack);
  return span != 0 && span < from ? from - span : 0;
}

void hr_thread_count(hr_thread *thread) {
  hr_family *family = thread->family;
  family->has_crowded |= ++family->members >= HR_CROWD;
  hr_threads.alive++;
  hr_threads.with_spare += thread->stack.spare != 0;
  family->shrunk += shortfall(thread, family->policy.span) != 0;
  hr_threads.shrunk += shortfall(thread, family->policy.span) != 0;
  hr_threads.reclaimed += shortfall(thread, family->policy.span);
  hr_threads.trimmed += shortfall(thread, thread->born_span);
  size_t span = hr_stack_span(&thread->stack);
  if (span != 0 && !thread->pinned) {
    hr_list_move(&thread->link, span > family->level ? &family->above : &family->settled);
  }
}

void hr_thread_uncount(hr_thread *thread) {
  hr_family *family = thread->family;
  family->members--;
  hr_threads.alive--;
  hr_threads.with_spare -= thread->stack.spare != 0;
  family->shrunk -= shortfall(thread, family->policy.span) != 0;
  hr_threads.shrunk -= shortfall(thread, family->policy.span) != 0;
  hr_threads.reclaimed -= shortfall(thread, family->policy.span);
  hr_threads.trimmed -= shortfall(thread, thread->born_span);
  hr_list_remove(&thread->link);
}

void hr_thread_set_family(hr_thread *thread, hr_family *family) {
  if (thread->family != NULL) thread->family->records--;
  thread->family = family;
  if (family != NULL) family->records++;
}

const hr_runtime *hr_thread_runtime(const hr_thread *thread) {
  return thread->family->asked.of_runtime ? thread->family->creator.runtime : NULL;
}

hr_bounds hr_thread_bounds(const hr_thread *thread) {
  return hr_libc_bounds(thread->stack.limit, thread->stack.high, thread->told_guard);
}

// ART steps over the reported guard although glibc's lies outside the stack. On a stack with a
// large guard of ours, that would waste a page and two mappings. The answer goes by the guard
// alone, so that all who reuse a pooled stack have ART's protected page in the same place.
size_t hr_thread_guard_to_tell(const hr_thread *thread, size_t span) {
  const hr_family *family = thread->family;
  bool is_ours = hr_family_guard(family, span) != family->asked.guard;
  return family->asked.of_runtime && is_ours ? 0 : family->asked.guard;
}

void hr_threads_rebuild(void) {
  hr_threads = (hr_thread_totals){0};
  memset(buckets, 0, sizeof buckets);
  unused = NULL;
  for (block *b = hr_thread_blocks; b != NULL; b = b->next) {
    for (hr_thread *thread = b->records; thread < b->records + b->used; thread++) {
      hr_list_init(&thread->link);
      if (thread->state == HR_THREAD_UNUSED) {
        add_to_unused(thread);
      } else if (thread->indexed) {
        add_to_bucket(thread);
      }
    }
  }
}
