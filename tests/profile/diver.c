// diver STEP...: does each step in turn, and prints what it saw as NAME=VALUE. See `steps`.
#include <dlfcn.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <setjmp.h>
#include <signal.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "headroom.h"
#include "support/crowd.h"

#define API(name) ((__typeof__(name) *)dlsym(RTLD_DEFAULT, #name))

typedef struct {
  char *low;
  size_t size;
} bounds;

static bounds own_stack(void) {
  pthread_attr_t attributes;
  bounds stack;
  CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
  pthread_attr_getstack(&attributes, (void **)&stack.low, &stack.size);
  pthread_attr_destroy(&attributes);
  return stack;
}

__attribute__((noinline)) static uintptr_t descend(uintptr_t target) {
  volatile char frame[256];
  frame[0] = 1;
  uintptr_t lowest = (uintptr_t)frame > target ? descend(target) : (uintptr_t)frame;
  return lowest + (uintptr_t)frame[0] - 1;
}

// Recurses to `bytes` from the top of the stack, where glibc keeps the thread. Returns how far it
// got.
static size_t use_stack(size_t bytes) {
  uintptr_t top = ((uintptr_t)pthread_self() | (4 * KB - 1)) + 1;
  return top - descend(top > bytes ? top - bytes : 0);
}

static const char *value; // of the present step

static size_t number(void) { return strtoul(value, NULL, 10); }

// One call, so that a routine is one family.
__attribute__((noinline)) static void run(void *(*routine)(void *)) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, routine, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static void *deep_routine(void *unused) {
  pthread_setname_np(pthread_self(), "deep-1");
  printf("deep_stack_kb=%zu\n", own_stack().size / KB);
  printf("deep_used=%zu\n", use_stack(number() * KB));
  return unused;
}

static void *other_routine(void *unused) {
  printf("other_stack_kb=%zu\n", own_stack().size / KB);
  return unused;
}

static void deep(void) { run(deep_routine); }

static void other(void) { run(other_routine); }

// Two families that use the depth they are given and nothing more. "nap" lets them grow old.
static size_t used;
static unsigned nap_us;
static sem_t arrived, released;

static void *quiet_routine(void *stay) {
  used = use_stack(number() * KB);
  if (nap_us != 0) usleep(nap_us);
  if (stay != NULL) sem_post(&arrived);
  while (stay != NULL) pause();
  return NULL;
}

static void *marked_routine(void *stay) {
  prctl(PR_SET_NAME, "marked");
  return quiet_routine(stay);
}

static void nap(void) { nap_us = (unsigned)number() * 1000; }

static void quiet(void) { run(quiet_routine); }

static void marked(void) {
  run(marked_routine);
  printf("used=%zu\n", used);
}

static void staying(void) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, marked_routine, &arrived) == 0);
  await(&arrived);
  printf("used=%zu\n", used);
}

// Two threads of one family. The deep one is named `value`, if at all, and the other is named last.
static void *namesake_routine(void *name) {
  if (*(const char *)name != '\0') pthread_setname_np(pthread_self(), name);
  if (name != value) return NULL;
  sem_post(&arrived);
  await(&released);
  use_stack(700 * KB);
  return NULL;
}

static void namesakes(void) {
  pthread_t threads[2];
  for (volatile int i = 0; i < 2; i++) {
    CHECK(pthread_create(&threads[i], NULL, namesake_routine, i ? "shallow" : (void *)value) == 0);
    if (i == 0) await(&arrived);
  }
  pthread_join(threads[1], NULL);
  API(headroom_save_profile)();
  sem_post(&released);
  pthread_join(threads[0], NULL);
}

// One frame that jumps the guard, into a range that is held inaccessible.
static void *leap_routine(void *unused) {
  char *below = own_stack().low - 512 * KB;
  (void)mmap(below, 256 * KB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  volatile char *far = alloca((size_t)((char *)__builtin_frame_address(0) - below) - 128 * KB);
  *far = 1;
  return unused;
}

static void leap(void) { run(leap_routine); }

static void *wild_routine(void *unused) {
  *(volatile char *)reserve(4 * KB) = 1;
  return unused;
}

static void wild(void) { run(wild_routine); }

// Catches its overflow, as an interpreter with a handler and a signal stack of its own does.
static sigjmp_buf recovery;

static void jump_back(int signal) { siglongjmp(recovery, signal); }

static void *caught_routine(void *unused) {
  static char own[64 * KB];
  CHECK(sigaltstack(&(stack_t){.ss_sp = own, .ss_size = sizeof own}, NULL) == 0);
  printf("caught_stack_kb=%zu\n", own_stack().size / KB);
  if (sigsetjmp(recovery, 1) == 0) use_stack(number() * KB);
  return unused;
}

static void caught(void) { run(caught_routine); }

static void catcher(void) {
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = jump_back, .sa_flags = SA_ONSTACK}, NULL);
}

// A crash reporter: it notes the crash, and passes it to the handler that it displaced.
static struct sigaction displaced;

static void report(int signal, siginfo_t *info, void *context) {
  dprintf(STDOUT_FILENO, "reported=%d\n", info->si_signo);
  if (displaced.sa_flags & SA_SIGINFO) {
    displaced.sa_sigaction(signal, info, context);
  } else {
    sigaction(signal, &displaced, NULL);
  }
}

static void reporter(void) {
  struct sigaction action = {.sa_sigaction = report, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  sigaction(SIGSEGV, &action, &displaced);
}

// A handler that mends faults and never asked for a signal stack, so it may use much of the
// thread's.
static void mend(int signal, siginfo_t *info, void *context) {
  (void)signal, (void)context;
  volatile char workspace[160 * KB];
  for (size_t i = sizeof workspace; i > 0; i -= KB) workspace[i - 1] = 1;
  mprotect(info->si_addr, 1, PROT_READ | PROT_WRITE);
}

static void mender(void) {
  int flags = SA_SIGINFO | (strcmp(value, "once") == 0 ? (int)SA_RESETHAND : 0);
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = mend, .sa_flags = flags}, NULL);
}

static void block(void) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
}

static void *signals_routine(void *unused) {
  stack_t stack;
  int handlers = 0;
  sigaltstack(NULL, &stack);
  for (int signal = 1; signal < 32; signal++) {
    struct sigaction action;
    handlers += sigaction(signal, NULL, &action) == 0 && action.sa_handler != SIG_DFL &&
                action.sa_handler != SIG_IGN;
  }
  printf("signal_stack_kb=%zu\nhandlers=%d\n", stack.ss_size / KB, handlers);
  return unused;
}

static void signals(void) { run(signals_routine); }

// Threads that start in calm and wait in the way that `value` names while they are trimmed. Then
// the first of them goes deep.
enum { WAITERS = 12, WAIT_MS = 400 };
static int pipe_ends[2];
static _Atomic int disturbed;

static bool waits_undisturbed(void) {
  uint64_t start = nanoseconds();
  struct timespec limit;
  clock_gettime(CLOCK_REALTIME, &limit);
  limit.tv_sec += 60;
  char byte;
  if (strcmp(value, "semaphore") == 0) return sem_wait(&released) == 0;
  if (strcmp(value, "timed") == 0) return sem_timedwait(&released, &limit) == 0;
  if (strcmp(value, "read") == 0) return read(pipe_ends[0], &byte, 1) == 1;
  int result = strcmp(value, "sleep") == 0 ? usleep(WAIT_MS * 1000)
               : strcmp(value, "poll") == 0
                   ? poll(NULL, 0, WAIT_MS)
                   : select(0, NULL, NULL, NULL, &(struct timeval){0, WAIT_MS * 1000});
  return result == 0 && nanoseconds() - start >= WAIT_MS * UINT64_C(1000000);
}

static sem_t may_dive;

static sem_t has_dived;

static void *waiter_routine(void *dives) {
  sem_post(&arrived);
  disturbed += !waits_undisturbed();
  sem_post(&arrived);
  if (dives == NULL) { // its exit would let the diver's stack regrow
    await(&has_dived);
  } else {
    await(&may_dive);
    use_stack(700 * KB);
  }
  sem_post(&has_dived);
  return NULL;
}

static void trimmed(void) {
  pthread_t threads[WAITERS];
  CHECK(pipe(pipe_ends) == 0 && sem_init(&has_dived, 0, 0) == 0);
  for (int i = 0; i < WAITERS; i++) {
    CHECK(pthread_create(&threads[i], NULL, waiter_routine, i == 0 ? &may_dive : NULL) == 0);
    await(&arrived);
  }
  usleep(20000);
  leave_room(MB);
  int rescued = 0;
  while (rescued < 64 && reserve(128 * KB) != NULL) rescued++;
  for (int i = 0; i < WAITERS; i++)
    CHECK(sem_post(&released) == 0 && write(pipe_ends[1], "", 1) == 1);
  for (int i = 0; i < WAITERS; i++) await(&arrived);
  printf("mappings=%d\ndisturbed=%d\n", rescued, disturbed);
  sem_post(&may_dive);
  for (int i = 0; i < WAITERS; i++) pthread_join(threads[i], NULL);
}

// A crowd whose members all run a handler at once. It asks for a signal stack, though the program
// gives none, and checks that nothing else writes to the `value` KB that it uses.
static crowd poked;
static size_t handler_kb;
static _Atomic size_t in_handler, spoiled;

static void use_workspace(int signal) {
  volatile uintptr_t workspace[handler_kb * KB / sizeof(uintptr_t)];
  size_t words = sizeof workspace / sizeof *workspace, bad = 0;
  for (size_t i = words; i-- > 0;) workspace[i] = (uintptr_t)workspace + (size_t)signal;
  for (in_handler++; in_handler < WAITERS;) usleep(1000);
  for (size_t i = 0; i < words; i++) bad += workspace[i] != (uintptr_t)workspace + (size_t)signal;
  spoiled += bad;
  sem_post(&arrived);
}

static void onstack(void) {
  handler_kb = number();
  struct sigaction action = {.sa_handler = use_workspace, .sa_flags = SA_ONSTACK | SA_RESTART};
  CHECK(sigaction(SIGUSR1, &action, NULL) == 0);
}

// Waits for good in the way that `value` names.
static void *gathered_routine(void *unused) {
  static char own[WAITERS][64 * KB];
  const char *wait = value;
  if (strcmp(wait, "own") == 0)
    CHECK(sigaltstack(&(stack_t){.ss_sp = own[poked.count], .ss_size = sizeof *own}, NULL) == 0);
  sem_post(&poked.arrived);
  while (strcmp(wait, "sleep") == 0) sleep(600);
  while (strcmp(wait, "select") == 0) select(0, NULL, NULL, NULL, NULL);
  await(&poked.dismissed);
  return unused;
}

static void gather(void) {
  CHECK(crowd_add(&poked, WAITERS, gathered_routine) == WAITERS);
  usleep(20000);
}

// Sets the handler while a crowd is exiting.
static void scatter(void) {
  CHECK(crowd_add(&poked, 100, just_park) == 100);
  for (size_t i = 0; i < poked.count; i++) sem_post(&poked.dismissed);
  uint64_t start = nanoseconds();
  onstack();
  printf("whole_seconds=%d\n", (int)((nanoseconds() - start) / 1000000000));
}

static void squeeze(void) {
  CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){mapped_bytes() + MB, RLIM_INFINITY}) == 0);
  for (int i = 0; i < 16; i++) CHECK(reserve(256 * KB) != NULL);
}

static void exhaust(void) {
  size_t mappings = 0;
  leave_room(MB);
  while (mappings < 1000 && reserve(128 * KB) != NULL) mappings++;
  printf("mappings=%zu\n", mappings);
}

static void poke(void) {
  in_handler = 0;
  for (size_t i = 0; i < WAITERS; i++) CHECK(pthread_kill(poked.threads[i], SIGUSR1) == 0);
  for (size_t i = 0; i < WAITERS; i++) await(&arrived);
  printf("spoiled=%zu\n", spoiled);
  usleep(20000);
}

static void storm(void) {
  static crowd people;
  leave_room(24 * MB);
  printf("threads=%zu\n", crowd_add(&people, number(), just_park));
}

static void *taken_room;

static void give_back(void) {
  setrlimit(RLIMIT_AS, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY});
  syscall(SYS_munmap, taken_room, 256 * KB);
  API(headroom_set_enabled)(0);
}

static void give_back_first(int signal, siginfo_t *info, void *context) {
  give_back();
  report(signal, info, context);
}

static void *depth_routine(void *unused) {
  sem_post(&arrived);
  await(&released);
  printf("regrown_used=%zu\n", use_stack(700 * KB));
  return unused;
}

// Trims a thread for a mapping that is soon freed, while the space stays full; then switches off.
// With "late", that happens only once the thread has faulted.
static void regrow(void) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, depth_routine, NULL) == 0);
  await(&arrived);
  usleep(20000);
  leave_room(0);
  taken_room = reserve(256 * KB);
  CHECK(taken_room != NULL);
  struct sigaction action = {.sa_sigaction = give_back_first, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  if (strcmp(value, "late") == 0) {
    sigaction(SIGSEGV, &action, &displaced);
  } else {
    give_back();
  }
  sem_post(&released);
  pthread_join(thread, NULL);
}

// As a release app is: pagemap is closed to it. Root has to give up its rights first.
static void undumpable(void) {
  if (geteuid() == 0) CHECK(setgid(65534) == 0 && setuid(65534) == 0);
  CHECK(prctl(PR_SET_DUMPABLE, 0) == 0 && open("/proc/thread-self/pagemap", O_RDONLY) < 0);
}

// Stands in for a stack that is all on a disk: mincore finds nothing, and nothing comes back.
static void swapped(void) {
#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define ANSWER(key, error)                        \
  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, key, 0, 1), \
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (error))
  struct sock_filter filter[] = {
      LOAD(nr),
      ANSWER(SYS_mincore, 0),
      ANSWER(SYS_sysinfo, ENOSYS),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_madvise, 0, 3),
      LOAD(args[2]),
      ANSWER(MADV_WILLNEED, EAGAIN),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
  CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);
}

static void enabled(void) { API(headroom_set_enabled)((int)number()); }

static void save(void) { printf("saved=%d\n", API(headroom_save_profile)()); }

// Rewrites the profile until it is killed, with one more thread counted each time.
static void scribble(void) {
  for (int i = 0; i < 100000; i++) {
    marked();
    save();
  }
}

static void terminate(void) { raise((int)number()); }

#define STEP(name) \
  { #name, name }
static const struct {
  const char *name;
  void (*act)(void);
} steps[] = {STEP(deep),     STEP(other),    STEP(quiet),      STEP(marked),  STEP(staying),
             STEP(nap),      STEP(leap),     STEP(wild),       STEP(caught),  STEP(catcher),
             STEP(reporter), STEP(mender),   STEP(block),      STEP(signals), STEP(trimmed),
             STEP(storm),    STEP(regrow),   STEP(undumpable), STEP(swapped), STEP(enabled),
             STEP(save),     STEP(scribble), STEP(terminate),  STEP(abort),   STEP(namesakes),
             STEP(onstack),  STEP(gather),   STEP(squeeze),    STEP(poke),    STEP(exhaust),
             STEP(scatter)};

int main(int argc, char **argv) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  for (int i = 1; i < argc; i++) {
    size_t length = strcspn(argv[i], "="), step = 0;
    value = argv[i] + length + (argv[i][length] != '\0');
    while (strlen(steps[step].name) != length || strncmp(steps[step].name, argv[i], length) != 0) {
      CHECK(++step < sizeof steps / sizeof *steps);
    }
    steps[step].act();
  }
  return 0;
}
