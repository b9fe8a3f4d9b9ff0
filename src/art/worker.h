// A thread that is attached to the VM in advance, and calls into it for threads that cannot: those
// inside a failing call, which may hold any lock and may not be attached.
//
// It is a daemon of the system's thread group, and leaves before the VM is destroyed. It does not
// exist in the child of a fork, nor in a zygote.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Runs on the worker, in native state. Returns NULL, or a phrase that says what went wrong.
typedef const char *hr_job(void *env, size_t argument);

// Starts it with `setup` as its first job, and does not wait. If that fails, it leaves. `offer` is
// told when jobs may begin to come, and when they must have ceased. Only the first call in a
// process, or after hr_worker_stop(), does anything.
void hr_worker_start(hr_job *setup, void (*offer)(bool open));
void hr_worker_stop(void);

// These two wait for half a second at most, and not at all for a job that has outlasted that.
// Callers take turns.
// Returns NULL once it is set up and free, or a phrase that says why it is not.
const char *hr_worker_await(void);
// Returns the job's result, or why there is none. A job that is late still runs to its end.
const char *hr_worker_run(hr_job *job, size_t argument);

// Its start routine, which the governor leaves alone.
void *hr_worker_main(void *group);
