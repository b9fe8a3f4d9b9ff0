// The steps of hr_snapshot_take(), in the order in which it takes them.
#pragma once

#include "inspect/snapshot.h"

// thread_state.c: reads a thread's name and state, and the lock that it waits for. False if the
// thread has exited.
bool hr_snapshot_sample(hr_snapshot *snapshot, hr_thread_view *thread);

// Takes the futex that the thread itself has published, if the kernel did not say.
void hr_snapshot_use_published_wait(hr_snapshot *snapshot, hr_thread_view *thread);

// lock_owner.c: if the thread's futex is a lock, sets its state, `lock` and `owner_tid`.
void hr_wait_identify(hr_snapshot *snapshot, hr_thread_view *thread);
// Whether it waits for a priority-inheriting lock.
bool hr_wait_is_inheriting(const hr_thread_view *thread);
// Identifies the waits that make sense only once all threads and their stacks are known.
void hr_wait_identify_late(hr_snapshot *snapshot, hr_thread_view *thread);

// refused_lock.c
void hr_wait_identify_refused(hr_snapshot *snapshot, hr_thread_view *thread);

// art_monitor.c: true if the futex is one of ART's own, be it a monitor or not.
bool hr_wait_identify_art_futex(const hr_snapshot *snapshot, hr_thread_view *thread);
void hr_wait_identify_art_thin_lock(hr_snapshot *snapshot, hr_thread_view *thread);

// thread_stacks.c: finds each thread's stack from its stack pointer.
void hr_snapshot_find_stacks(hr_snapshot *snapshot);
// Leaves `sorted` in the order of stack pointers.
void hr_snapshot_sort_by_stack(hr_snapshot *snapshot);

// deadlocks.c: fills in `deadlocks` and `locks`. Takes a second sample if there is a cycle.
void hr_snapshot_find_deadlocks(hr_snapshot *snapshot);

// thread_families.c
void hr_snapshot_group(hr_snapshot *snapshot);
