// Cases for headroom_install() and headroom_uninstall() in calm, on glibc and bionic.

#include <sched.h>
#include <stdatomic.h>
#include <sys/wait.h>

#include "check.h"
#include "os/libc.h"
#include "other_hooker.h"

#define SPAWNER "libspawner.so"

typedef int create_function(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

static crowd people;

static size_t spawned_stack(void) {
  return ((size_t(*)(void))symbol(open_library(SPAWNER), "spawner_run"))();
}

static bool is_about_256k(size_t size) { return size >= 256 * KB && size <= 288 * KB; }

static void counts_threads_only_while_installed(void) {
  CHECK(headroom_why_not("monitoring"));
  crowd_add(&people, 2, just_park);
  CHECK(headroom_install() == NULL && headroom_install() == NULL);
  CHECK(headroom_why_not("monitoring") == NULL && headroom_why_not("fixed_stacks"));
  CHECK(headroom_why_not("no such") && headroom_why_not(NULL));
  CHECK((headroom_why_not("elastic_stacks") == NULL) == HR_OWNS_STACKS);
  CHECK((headroom_why_not("malloc_rescue") == NULL) == HR_OWNS_STACKS);
  crowd_add(&people, 3, just_park);
  CHECK(stats().threads == 3);
  headroom_uninstall();
  crowd_add(&people, 4, just_park);
  CHECK(stats().threads == 3 && !stats().active);
  crowd_dismiss(&people);
  CHECK(stats().threads == 0);
}

static void sizes_the_threads_of_a_late_library(void) {
  CHECK(headroom_set("stack-size", "256K") == 0 && headroom_install() == NULL);
  CHECK(is_about_256k(spawned_stack()) == HR_OWNS_STACKS);
  CHECK((headroom_why_not("fixed_stacks") == NULL) == HR_OWNS_STACKS);
  headroom_uninstall();
  CHECK(spawned_stack() > 900 * KB);
}

static void keeps_the_hooks_that_live_threads_need(void) {
  spawned_stack();
  uintptr_t *create = find_slot(SPAWNER, "pthread_create"),
            *join = find_slot(SPAWNER, "pthread_join");
  uintptr_t real_create = *create, real_join = *join;
  CHECK(headroom_install() == NULL && *create != real_create && *join != real_join);
  crowd_add(&people, 20, just_park);
  uint64_t with_threads = mapped_by_maps();
  headroom_uninstall();
  CHECK(*create == real_create && *join != real_join);
  crowd_dismiss(&people);
  CHECK(mapped_by_maps() < with_threads - 19 * MB);
  headroom_uninstall();
  CHECK(*join == real_join);
}

static create_function *their_next;
static atomic_int their_calls;

static int their_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *),
                        void *argument) {
  their_calls++;
  return their_next(thread, attributes, start, argument);
}

static void hook_as_another_sdk(void) {
  spawned_stack();
  uintptr_t *slot = find_slot(SPAWNER, "pthread_create");
  their_next = (create_function *)overwrite_slot(slot, (uintptr_t)their_create);
}

static void expect_both_then_theirs(void) {
  CHECK(is_about_256k(spawned_stack()) == HR_OWNS_STACKS && their_calls == 1);
  CHECK(stats().threads == 0);
  headroom_uninstall();
  CHECK(spawned_stack() > 900 * KB && their_calls == 2);
}

static void works_above_another_hooker(void) {
  hook_as_another_sdk();
  CHECK(headroom_set("stack-size", "256K") == 0 && headroom_install() == NULL);
  expect_both_then_theirs();
}

static void works_below_another_hooker(void) {
  CHECK(headroom_set("stack-size", "256K") == 0 && headroom_install() == NULL);
  hook_as_another_sdk();
  expect_both_then_theirs();
}

// Installed again after being buried, it sees each call twice.
static void works_on_both_sides_of_another_hooker(void) {
  CHECK(headroom_set("stack-size", "256K") == 0 && headroom_install() == NULL);
  hook_as_another_sdk();
  headroom_uninstall();
  CHECK(headroom_install() == NULL);
  spawned_stack();
  uint64_t before = mapped_by_maps();
  for (int i = 0; i < 100; i++) spawned_stack();
  CHECK(mapped_by_maps() < before + 4 * MB);
  their_calls = 0;
  expect_both_then_theirs();
}

static const headroom_hook *own_hook;

static int proxy_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *),
                        void *argument) {
  typedef int wrapper(create_function *, void *, pthread_t *, const pthread_attr_t *,
                      void *(*)(void *), void *);
  return ((wrapper *)own_hook->wrapper)(their_next, __builtin_return_address(0), thread, attributes,
                                        start, argument);
}

static void lets_the_app_place_the_hooks(void) {
  own_hook = headroom_use_own_hooks();
  while (own_hook->name && strcmp(own_hook->name, "pthread_create") != 0) own_hook++;
  CHECK(own_hook->name);
  hook_as_another_sdk();
  overwrite_slot(find_slot(SPAWNER, "pthread_create"), (uintptr_t)proxy_create);
  CHECK(headroom_set("stack-size", "256K") == 0 && spawned_stack() > 900 * KB);
  CHECK(headroom_install() == NULL);
  crowd_add(&people, 1, just_park);
  CHECK(stats().threads == 0); // this program's own slots are not patched
  pthread_t thread;
  CHECK(proxy_create(&thread, NULL, just_park, &people) == 0 && stats().threads == 1);
}

static atomic_bool rounds_over;
static atomic_int rounds_done, created, detached_alive;

// glibc's pthread_detach can read a thread's block after the thread has unmapped it, so no thread
// leaves during that call.
static pthread_mutex_t detaching = PTHREAD_MUTEX_INITIALIZER;

static void *leave(void *unused) {
  pthread_mutex_lock(&detaching);
  pthread_mutex_unlock(&detaching);
  detached_alive--;
  return unused;
}

static void *create_threads(void *unused) {
  size_t (*run)(void) = (size_t(*)(void))symbol(open_library(SPAWNER), "spawner_run");
  for (pthread_t thread; !rounds_over; created += 2) {
    while (!rounds_over && created > rounds_done) sched_yield(); // about one thread a round
    CHECK(run() > 900 * KB);
    while (detached_alive > 8) sched_yield();
    detached_alive++;
    pthread_mutex_lock(&detaching);
    CHECK(pthread_create(&thread, NULL, leave, NULL) == 0 && pthread_detach(thread) == 0);
    pthread_mutex_unlock(&detaching);
  }
  return unused;
}

// Returns what is mapped afterwards.
static uint64_t run_rounds(long rounds) {
  pthread_t creators[2];
  rounds_over = false;
  for (size_t i = 0; i < COUNT(creators); i++) {
    CHECK(pthread_create(&creators[i], NULL, create_threads, NULL) == 0);
  }
  for (long i = 0; i < rounds; i++, rounds_done++) {
    CHECK(headroom_install() == NULL);
    if (i % 8 == 0) usleep(1);
    headroom_uninstall();
  }
  rounds_over = true;
  for (size_t i = 0; i < COUNT(creators); i++) CHECK(pthread_join(creators[i], NULL) == 0);
  for (int i = 0; i < 5000 && (detached_alive > 0 || stats().threads > 0); i++) usleep(1000);
  usleep(20000);
  headroom_uninstall();
  return mapped_by_maps();
}

static void survives_rounds_while_threads_start(void) {
  const char *rounds = getenv("ROUNDS");
  CHECK(rounds);
  size_t (*run)(void) = (size_t(*)(void))symbol(open_library(SPAWNER), "spawner_run");
  run();
  uintptr_t *join = find_slot(SPAWNER, "pthread_join"), real_join = *join;
  uint64_t before = run_rounds(100), after = run_rounds(strtol(rounds, NULL, 10));
  printf("created=%d\ngrowth_kb=%lld\n", created, (long long)(after - before) / 1024);
  CHECK(created > 0 && stats().threads == 0);
  CHECK(*join == real_join); // so no record of a thread is left
}

#if defined(__GLIBC__) && (defined(__i386__) || defined(__x86_64__))
#define HAS_EXECUTABLE_STACKS

// Its constructor runs code on this thread's stack.
static void *load_executable_stack(void *unused) {
  open_library(sizeof(long) == 4 ? "$ORIGIN/../executable_stack32.so"
                                 : "$ORIGIN/../executable_stack64.so");
  return unused;
}

static void makes_its_stacks_executable_before_a_constructor_runs(void) {
  pthread_t thread;
  CHECK(headroom_install() == NULL);
  CHECK(pthread_create(&thread, NULL, load_executable_stack, NULL) == 0);
  CHECK(pthread_join(thread, NULL) == 0);
}
#endif

#ifdef __GLIBC__
static void *look_up_symbols(void *unused) {
  while (!rounds_over) symbol(RTLD_DEFAULT, "puts");
  return unused;
}

static void lets_a_child_load_libraries_though_dlsym_was_running(void) {
  pthread_t thread;
  CHECK(headroom_install() == NULL);
  CHECK(pthread_create(&thread, NULL, look_up_symbols, NULL) == 0);
  for (int i = 0, status = 0; i < 100; i++) {
    if (fork() == 0) {
      alarm(10);
      _exit(dlopen(SPAWNER, RTLD_LAZY) == NULL);
    }
    CHECK(wait(&status) > 0 && status == 0);
  }
  rounds_over = true;
  CHECK(pthread_join(thread, NULL) == 0);
}

// A program that forgets to create its key uses key 0.
static void leaves_the_first_thread_key_free(void) {
  pthread_key_t key;
  CHECK(headroom_install() == NULL);
  crowd_add(&people, 1, just_park);
  CHECK(stats().threads == 1 && pthread_key_create(&key, NULL) == 0 && key == 0);
}
#endif

#if defined(__GLIBC__) && defined(__LP64__) // it waits out a timeout, so one platform will do
static void installs_from_a_constructor_and_a_thread_at_once(void) {
  void *problem;
  alarm(20);
  pthread_t *other = symbol(open_library("libinstalls_as_it_loads.so"), "other_installer");
  CHECK(pthread_join(*other, &problem) == 0 && problem == NULL && stats().active);
}
#endif

int main(int argc, char **argv) {
  static const struct test_case cases[] = {
    CASE(counts_threads_only_while_installed),
    CASE(sizes_the_threads_of_a_late_library),
    CASE(keeps_the_hooks_that_live_threads_need),
    CASE(works_above_another_hooker),
    CASE(works_below_another_hooker),
    CASE(works_on_both_sides_of_another_hooker),
    CASE(lets_the_app_place_the_hooks),
    CASE(survives_rounds_while_threads_start),
#ifdef __GLIBC__
    CASE(lets_a_child_load_libraries_though_dlsym_was_running),
    CASE(leaves_the_first_thread_key_free),
#endif
#if defined(__GLIBC__) && defined(__LP64__)
    CASE(installs_from_a_constructor_and_a_thread_at_once),
#endif
#ifdef HAS_EXECUTABLE_STACKS
    CASE(makes_its_stacks_executable_before_a_constructor_runs),
#endif
  };
  return run_case(cases, COUNT(cases), argc, argv);
}
