#include "explain/threads.h"

#include <stdlib.h>
#include <string.h>

#include "inspect/family_name.h"

typedef struct {
  char *name;
  size_t thread;
} named_thread;

static int by_key(const void *a, const void *b) {
  return HR_COMPARE(((const hr_thread_key *)a)->key, ((const hr_thread_key *)b)->key);
}

static int by_name(const void *a, const void *b) {
  return strcmp(((const named_thread *)a)->name, ((const named_thread *)b)->name);
}

static int largest_first(const void *a, const void *b) {
  const hr_dumped_family *left = a, *right = b;
  if (left->threads != right->threads) return left->threads > right->threads ? -1 : 1;
  return strcmp(left->name, right->name);
}

static int32_t thread_with(uint64_t key, const hr_thread_key *keys, size_t count) {
  if (key == 0 || count == 0) return HR_WAIT_NONE;
  const hr_thread_key *found = bsearch(&(hr_thread_key){key, 0}, keys, count, sizeof *keys, by_key);
  return found ? (int32_t)found->thread : HR_WAIT_NONE;
}

// HR_WAIT_NONE unless exactly one thread has the name.
static int32_t thread_named(char *name, const named_thread *names, size_t count) {
  const named_thread *found =
      bsearch(&(named_thread){name, 0}, names, count, sizeof *names, by_name);
  if (found == NULL || (found > names && by_name(found - 1, found) == 0) ||
      (found + 1 < names + count && by_name(found, found + 1) == 0)) {
    return HR_WAIT_NONE;
  }
  return (int32_t)found->thread;
}

static void link_by_lock_and_id(hr_thread_dump *dump) {
  size_t count = dump->threads.count;
  hr_thread_key *ids = hr_zeroed(count, sizeof *ids);
  for (size_t i = 0; i < count; i++) ids[i] = (hr_thread_key){dump->threads.items[i].id, i};
  qsort(ids, count, sizeof *ids, by_key);
  if (dump->held.count > 0) qsort(dump->held.items, dump->held.count, sizeof *ids, by_key);
  for (size_t i = 0; i < count; i++) {
    const hr_dumped_thread *thread = &dump->threads.items[i];
    int32_t owner = thread_with(thread->owner_id, ids, count);
    if (owner == HR_WAIT_NONE)
      owner = thread_with(thread->lock, dump->held.items, dump->held.count);
    // Java's locks are reentrant: a thread that seems to wait for itself has just got the lock.
    dump->nodes[i].waits_for = dump->from_java && owner == (int32_t)i ? HR_WAIT_NONE : owner;
  }
  free(ids);
}

// Without `jstack -l`, only the JVM's own account shows who owns a ReentrantLock.
static void link_by_name(hr_thread_dump *dump, const hr_dumped_thread *waits, size_t wait_count) {
  size_t count = dump->threads.count;
  named_thread *names = hr_zeroed(count, sizeof *names);
  for (size_t i = 0; i < count; i++) names[i] = (named_thread){dump->threads.items[i].name, i};
  qsort(names, count, sizeof *names, by_name);
  for (size_t i = 0; i < wait_count; i++) {
    if (waits[i].owner_name == NULL) continue;
    int32_t waiter = thread_named(waits[i].name, names, count);
    if (waiter == HR_WAIT_NONE || dump->nodes[waiter].waits_for != HR_WAIT_NONE) continue;
    dump->nodes[waiter].waits_for = thread_named(waits[i].owner_name, names, count);
  }
  free(names);
}

static void count_families(hr_thread_dump *dump) {
  size_t count = dump->threads.count;
  named_thread *names = hr_zeroed(count, sizeof *names);
  for (size_t i = 0; i < count; i++) {
    size_t size = strlen(dump->threads.items[i].name) + 1;
    names[i].name = hr_zeroed(size, 1);
    hr_family_name(dump->threads.items[i].name, names[i].name, size);
  }
  qsort(names, count, sizeof *names, by_name);
  hr_dumped_family *family = NULL;
  for (size_t i = 0; i < count; i++) {
    if (family != NULL && strcmp(family->name, names[i].name) == 0) {
      free(names[i].name);
    } else {
      family = HR_APPEND(dump->families);
      family->name = names[i].name;
    }
    family->threads++;
  }
  free(names);
  if (family) qsort(dump->families.items, dump->families.count, sizeof *family, largest_first);
}

void hr_thread_dump_solve(hr_thread_dump *dump) {
  const hr_dumped_thread *reported = dump->reported.items;
  size_t reported_count = dump->reported.count;
  if (dump->threads.count == 0) { // the account was pasted without its dump
    for (size_t i = 0; i < reported_count; i++) *HR_APPEND(dump->threads) = reported[i];
    dump->reported.count = 0;
  }
  if (dump->families.count == 0) count_families(dump);
  for (size_t i = 0; i < dump->families.count; i++) dump->total += dump->families.items[i].threads;
  for (size_t i = 0; i < dump->threads.count; i++) {
    dump->managed += dump->from_java && dump->threads.items[i].id != 0;
  }
  if (dump->threads.count == 0) return;
  dump->nodes = hr_zeroed(dump->threads.count, sizeof *dump->nodes);
  link_by_lock_and_id(dump);
  if (reported_count > 0) link_by_name(dump, reported, reported_count);
  dump->cycles = hr_wait_graph_solve(dump->nodes, dump->threads.count);
}

static void free_threads(hr_dumped_thread *threads, size_t count) {
  for (size_t i = 0; i < count; i++) {
    free(threads[i].name);
    free(threads[i].owner_name);
    free(threads[i].wait.text);
  }
  free(threads);
}

void hr_thread_dump_clear(hr_thread_dump *dump) {
  free_threads(dump->threads.items, dump->threads.count);
  free_threads(dump->reported.items, dump->reported.count);
  for (size_t i = 0; i < dump->families.count; i++) free(dump->families.items[i].name);
  free(dump->families.items);
  free(dump->held.items);
  free(dump->nodes);
  *dump = (hr_thread_dump){0};
}

const hr_dumped_thread *hr_thread_dump_owner(const hr_thread_dump *dump, size_t index) {
  int32_t owner = dump->nodes[index].waits_for;
  return owner == HR_WAIT_NONE ? NULL : &dump->threads.items[owner];
}

hr_wait_role hr_thread_dump_role(const hr_thread_dump *dump, size_t index) {
  const hr_wait_node *node = &dump->nodes[index];
  if (node->cycle != HR_WAIT_NONE) return node->in_cycle ? HR_ROLE_IN_CYCLE : HR_ROLE_STUCK_BEHIND;
  return node->waits_for == HR_WAIT_NONE ? HR_ROLE_FREE : HR_ROLE_WAITING;
}
