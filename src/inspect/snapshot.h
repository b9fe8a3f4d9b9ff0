// One look at a live process: its threads, what they wait for, and its address space.
//
// The command line takes it from outside and the library from inside, with this same code. It
// never stops the process, takes none of its locks, and uses only the memory that it is given and
// about 5 KB of stack. It may change errno.
#pragma once

#include "inspect/address_space.h"
#include "inspect/proc.h"
#include "inspect/wait_graph.h"

typedef enum {
  HR_RUNNING,
  HR_SLEEPING,
  HR_IN_IO,
  HR_ON_FUTEX, // a condition, a semaphore, or a lock that cannot be told from one
  HR_ON_MUTEX,
  HR_ON_MONITOR,
  HR_JOINING,
  HR_STOPPED,
  HR_OTHER_CALL,
  HR_UNSEEN, // not running, and no more could be read
  HR_STATES
} hr_state;

typedef enum { HR_LIBC_UNKNOWN, HR_GLIBC, HR_MUSL, HR_BIONIC } hr_libc;
typedef enum { HR_NATIVE, HR_CPYTHON, HR_HOTSPOT, HR_ART } hr_runtime_kind;

// What a snapshot lacks, and why.
typedef enum {
  HR_NOTE_NO_PERMISSION,
  HR_NOTE_CALLS_CLOSED,
  HR_NOTE_EXITED,
  HR_NOTE_NO_ROOM,
  HR_NOTE_NO_OWNER,
  HR_NOTE_BIONIC_MUTEXES,
  HR_NOTE_HOTSPOT_MONITORS,
  HR_NOTES
} hr_note;

enum { HR_COMM_SIZE = 16, HR_TITLE_SIZE = 64, HR_MOST_LOCKS = 10 };

typedef struct {
  char name[HR_TITLE_SIZE];
  uint32_t count, in_state[HR_STATES];
  uint32_t newest;       // the birth order of its youngest member
  uint32_t stacks_known; // members whose stack was found; the sums count the others as average
  hr_word stack_reserved, stack_used, deepest;
  hr_word next_wake_ms; // the least wake_ms of its members

  const struct hr_origin *origin; // see governed.h; NULL unless Headroom saw them created
  uint32_t shrunk;
  hr_word reclaimed;
} hr_thread_family;

typedef struct hr_thread_view {
  int32_t tid;
  int32_t inner_tid; // as the process knows it, which differs in another PID namespace
  uint32_t birth_order;
  char name[HR_COMM_SIZE];
  hr_thread_family *family;
  struct hr_origin *origin;
  // In a deadlock: the next member, which holds what this one waits for, or NULL after the last.
  // Behind one: the next thread that is stuck there.
  struct hr_thread_view *next;
  hr_word stack_start, stack_size, stack_used; // guard included; the size is 0 if not found

  hr_state state;
  bool has_deadline; // wake_ms is what is left; otherwise it is the whole timeout
  bool polls;        // it wakes to look at the lock, so its context switches prove nothing
  bool holds_inheriting_lock, is_shrunk;
  uint16_t futex_operation, thin_lock_id;
  uint32_t futex_value;
  int32_t owner_tid; // the inner tid that `lock` records, or 0
  hr_word stack_pointer, futex, lock;
  hr_word wake_ms; // HR_UNKNOWN without a timeout
  hr_word published_futex_at, switches;
} hr_thread_view;

typedef struct {
  const hr_thread_view *waiter; // one of them
  uint32_t waiters;
} hr_contended_lock;

typedef struct hr_deadlock {
  hr_thread_view *members, *behind; // lists, through `next`
} hr_deadlock;

typedef struct {
  hr_proc proc;
  int pid, calling_tid; // calling_tid is 0 from outside
  char name[HR_COMM_SIZE];
  hr_libc libc;
  hr_runtime_kind runtime;
  hr_range libart;
  bool has_space, nested_pids;
  hr_address_space space;
  struct hr_governed *governed; // or NULL
  unsigned notes;               // bits, by hr_note

  size_t thread_total;      // what the kernel counts, which is more than is listed if room ran out
  size_t thread_count;      // of the three arrays below
  hr_thread_view **threads; // by inner tid
  hr_wait_node *waits;      // in the same order
  hr_thread_view **sorted;  // in whichever order the step at work needs
  bool thin_lock_ids_read;

  hr_thread_family **families; // largest first
  hr_deadlock *deadlocks;
  size_t family_count, deadlock_count, lock_count;
  hr_contended_lock locks[HR_MOST_LOCKS]; // most waiters first
} hr_snapshot;

typedef struct {
  int pid;           // 0 for the calling process
  const char *proc;  // where procfs is mounted; NULL for /proc
  const void *board; // of the calling process, if it has one; from outside it is searched for
  void *memory;      // holds the snapshot and all that it points to
  size_t size;       // at least HR_SNAPSHOT_LEAST_MEMORY
} hr_snapshot_request;

enum { HR_SNAPSHOT_LEAST_MEMORY = 24 * 1024 };

// The memory with which a snapshot of that process would now be whole.
size_t hr_snapshot_memory(int pid);

// Returns NULL and sets `error` only if nothing could be read: ESRCH if the process is gone.
hr_snapshot *hr_snapshot_take(const hr_snapshot_request *request, int *error);

// The index of the thread with that inner tid, or HR_WAIT_NONE.
int32_t hr_snapshot_index(const hr_snapshot *snapshot, int32_t inner_tid);
// That thread, or NULL.
hr_thread_view *hr_snapshot_find(const hr_snapshot *snapshot, int32_t inner_tid);

static inline hr_libc hr_snapshot_libc(const hr_snapshot *snapshot) {
  return HR_IN_APP ? HR_BIONIC : snapshot->libc;
}

static inline void hr_snapshot_note(hr_snapshot *snapshot, hr_note note) {
  snapshot->notes |= 1U << note;
}
