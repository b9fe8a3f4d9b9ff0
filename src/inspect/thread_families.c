// Groups threads by origin and name, and sums each group.
#include <string.h>

#include "inspect/family_name.h"
#include "inspect/governed.h"
#include "inspect/sort.h"
#include "inspect/steps.h"

typedef struct {
  char text[HR_COMM_SIZE];
} folded_name;

static folded_name fold(const hr_thread_view *thread) {
  folded_name name;
  hr_family_name(thread->name, name.text, sizeof name.text);
  return name;
}

static bool is_cut(const hr_thread_view *thread) {
  return strlen(thread->name) == HR_COMM_SIZE - 1;
}

// By origin, and then backwards by name, so that a name comes after the longer ones that start with
// it.
static bool has_later_name(const void *a, const void *b) {
  const hr_origin *one = ((const hr_thread_view *)a)->origin;
  const hr_origin *other = ((const hr_thread_view *)b)->origin;
  if (one != other) return one < other;
  int order = strcmp(fold(a).text, fold(b).text);
  return order != 0 ? order > 0 : is_cut(a) && !is_cut(b);
}

// The kernel keeps 15 bytes of a name, so that "pool-100-thread" belongs with "pool-1-thread-1".
static bool belongs(const hr_thread_view *thread, const hr_thread_family *family) {
  if (thread->origin != family->origin) return false;
  if (thread->origin && thread->origin->names_members) return true;
  folded_name name = fold(thread);
  return strncmp(name.text, family->name, is_cut(thread) ? strlen(name.text) : sizeof name) == 0;
}

static hr_thread_family *add_family(hr_snapshot *snapshot, const char *name,
                                    const hr_origin *origin) {
  hr_thread_family *family = hr_proc_take(&snapshot->proc, sizeof *family);
  family->origin = origin;
  if (origin && origin->names_members) name = origin->name;
  hr_family_name(name, family->name, sizeof family->name);
  family->next_wake_ms = HR_UNKNOWN;
  return snapshot->families[snapshot->family_count++] = family;
}

static void add_member(hr_thread_family *family, hr_thread_view *thread) {
  thread->family = family;
  family->count++;
  family->in_state[thread->state]++;
  family->stacks_known += thread->stack_size > 0;
  family->stack_reserved += thread->stack_size;
  family->stack_used += thread->stack_used;
  if (thread->stack_used > family->deepest) family->deepest = thread->stack_used;
  hr_origin *origin = thread->origin;
  if (origin && origin == family->origin &&
      (!origin->largest || origin->largest->count < family->count))
    origin->largest = family;
  family->shrunk += thread->is_shrunk;
  if (origin && thread->is_shrunk) family->reclaimed += origin->full_span - thread->stack_size;
  if (thread->birth_order > family->newest) family->newest = thread->birth_order;
  if (thread->wake_ms < family->next_wake_ms) family->next_wake_ms = thread->wake_ms;
}

// Where there was no room to list every thread, the governor's counts still hold.
static void add_unlisted(hr_snapshot *snapshot, size_t capacity) {
  for (size_t i = 0; i < snapshot->governed->origin_count; i++) {
    hr_origin *origin = snapshot->governed->origins[i];
    if (origin == NULL || origin->members <= origin->listed) continue;
    if (origin->largest == NULL && snapshot->family_count == capacity) continue;
    if (origin->largest == NULL) origin->largest = add_family(snapshot, origin->name, origin);
    origin->largest->count += (uint32_t)(origin->members - origin->listed);
  }
}

static void count_unknown_stacks_as_average(hr_thread_family *family) {
  uint32_t known = family->stacks_known, unknown = family->count - known;
  if (known == 0) {
    family->stack_reserved = family->stack_used = family->deepest = HR_UNKNOWN;
  } else {
    family->stack_reserved += family->stack_reserved / known * unknown;
    family->stack_used += family->stack_used / known * unknown;
  }
}

static bool is_larger(const void *a, const void *b) {
  const hr_thread_family *one = a, *other = b;
  return one->count != other->count ? one->count > other->count : one->newest < other->newest;
}

void hr_snapshot_group(hr_snapshot *snapshot) {
  enum { KEPT_FOR_LIMITS = 2048, MEMORY = sizeof(hr_thread_family) + sizeof(hr_word) };
  size_t capacity = (hr_proc_room(&snapshot->proc) - KEPT_FOR_LIMITS) / MEMORY;
  if (capacity > snapshot->thread_total) capacity = snapshot->thread_total;
  snapshot->families = hr_proc_take(&snapshot->proc, capacity * sizeof(void *));

  hr_sort(snapshot->sorted, snapshot->thread_count, has_later_name);
  hr_thread_family *family = NULL;
  for (size_t i = 0; i < snapshot->thread_count; i++) {
    hr_thread_view *thread = snapshot->sorted[i];
    if (family == NULL || (snapshot->family_count < capacity && !belongs(thread, family))) {
      bool is_last = snapshot->family_count + 1 == capacity && i + 1 < snapshot->thread_count;
      family = is_last ? add_family(snapshot, "(others)", NULL)
                       : add_family(snapshot, thread->name, thread->origin);
    }
    add_member(family, thread);
  }
  if (snapshot->governed && snapshot->notes & 1U << HR_NOTE_NO_ROOM)
    add_unlisted(snapshot, capacity);
  for (size_t i = 0; i < snapshot->family_count; i++)
    count_unknown_stacks_as_average(snapshot->families[i]);
  hr_sort(snapshot->families, snapshot->family_count, is_larger);
}
