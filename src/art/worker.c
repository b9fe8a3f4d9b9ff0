#include "art/worker.h"

#include <limits.h>
#include <pthread.h>
#include <string.h>

#include "art/java.h"
#include "art/jni_table.h"
#include "governor/state.h"
#include "os/pages.h"
#include "os/sys.h"

// The caller may be what the VM is waiting for, and ART aborts if that lasts for seconds.
#define PATIENCE (HR_SECOND / 2)
#define STACK (256 * HR_KB)

static const char no_thread[] = "no thread of Headroom's is attached to ART";

enum { GONE, BUSY, IDLE, LEAVING };
static atomic_int state;
static atomic_int owner; // the process in which a start was tried
static hr_lock lifecycle;
static pthread_t thread;
static bool joinable, vm_ended;
static void (*offer_jobs)(bool open);

static hr_job *job;
static size_t job_argument;
static const char *job_result;
static uint64_t job_deadline;

static void become(int next) {
  state = next;
  hr_futex_wake(&state, INT_MAX);
}

static void assign(hr_job *next, size_t argument) {
  job = next;
  job_argument = argument;
  job_deadline = hr_sys_now() + PATIENCE;
  become(BUSY);
}

void *hr_worker_main(void *group) {
  job_result = no_thread;
  void *env = hr_java_attach("headroom-heap", group, true);
  if (env != NULL) {
    job_result = job(env, 0);
    for (bool serving = job_result == NULL; serving;) {
      become(IDLE);
      while (state == IDLE) hr_futex_wait(&state, IDLE, HR_FOREVER);
      serving = state == BUSY;
      if (serving) job_result = job(env, job_argument);
    }
    hr_java_detach();
  }
  become(GONE);
  return NULL;
}

// A program may count or join the threads of its own group. The reference is kept for good.
static void *system_group(void) {
  static void *root;
  void *env = hr_java_env();
  if (root != NULL || env == NULL || HR_JNI(env, EXCEPTION_CHECK, uint8_t)(env) ||
      HR_JNI(env, PUSH_LOCAL_FRAME, int32_t, int32_t)(env, 64) != 0) {
    return root;
  }
  static const char thread_class[] = "java/lang/Thread", to_group[] = "()Ljava/lang/ThreadGroup;";
  void *self = hr_java_call(env, NULL, thread_class, "currentThread", "()Ljava/lang/Thread;");
  void *group = self ? hr_java_call(env, self, thread_class, "getThreadGroup", to_group) : NULL;
  for (void *parent = group; parent != NULL;) {
    group = parent;
    parent = hr_java_call(env, group, "java/lang/ThreadGroup", "getParent", to_group);
  }
  root = HR_JNI(env, NEW_GLOBAL_REF, void *, void *)(env, group);
  HR_JNI(env, POP_LOCAL_FRAME, void *, void *)(env, NULL);
  return root;
}

// ART sleeps for 200 ms or more at its end if a daemon is still attached, and then frees the heap.
static int32_t (*next_destroy)(void *vm);

static int32_t destroy_vm(void *vm) {
  vm_ended = true;
  hr_worker_stop();
  return next_destroy(vm);
}

static void hear_of_end(void ***vm) {
  static void *functions[VM_FUNCTIONS];
  if (next_destroy != NULL) return;
  memcpy(functions, *vm, sizeof functions);
  next_destroy = (int32_t(*)(void *))functions[DESTROY_VM];
  functions[DESTROY_VM] = (void *)destroy_vm;
  __atomic_store_n(vm, functions, __ATOMIC_RELEASE);
}

void hr_worker_start(hr_job *setup, void (*offer)(bool open)) {
  int pid = hr_governor.pid;
  void *vm = hr_java_vm();
  if (owner == pid || vm == NULL || !hr_lock_take(&lifecycle, 0)) return;
  if (owner != pid && !vm_ended) {
    hear_of_end(vm);
    void *group = system_group();
    offer_jobs = offer;
    assign(setup, 0);
    owner = pid;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK);
    joinable = pthread_create(&thread, &attributes, hr_worker_main, group) == 0;
    pthread_attr_destroy(&attributes);
    if (!joinable) {
      job_result = no_thread;
      become(GONE);
    }
    offer(true);
  }
  hr_lock_release(&lifecycle);
}

void hr_worker_stop(void) {
  if (owner != hr_syscall(SYS_getpid) || !hr_lock_take(&lifecycle, HR_FOREVER)) return;
  if (owner != 0) {
    offer_jobs(false);
    while (state == BUSY) hr_futex_wait(&state, BUSY, HR_FOREVER);
    offer_jobs(false); // the setup may have ended only now
    become(LEAVING);
    if (joinable) pthread_join(thread, NULL);
    owner = 0;
  }
  hr_lock_release(&lifecycle);
}

const char *hr_worker_await(void) {
  if (owner != hr_governor.pid) return no_thread;
  for (uint64_t now; state == BUSY && (now = hr_sys_now()) < job_deadline;) {
    hr_futex_wait(&state, BUSY, job_deadline - now);
  }
  int seen = state;
  return seen == IDLE ? NULL : seen == GONE ? job_result : "ART did not answer in time";
}

const char *hr_worker_run(hr_job *next, size_t argument) {
  const char *problem = hr_worker_await();
  if (problem != NULL) return problem;
  assign(next, argument);
  problem = hr_worker_await();
  return problem != NULL ? problem : job_result;
}
