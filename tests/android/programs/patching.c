// Cases for the GOT patcher alone, on glibc and bionic. VICTIM names a build of victim.c.

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "check.h"
#include "hook/got/lanes.h"
#include "hook/got/patcher.h"
#include "other_hooker.h"

enum { OURS = 1000000, THEIRS = 20000000, ALL = 0xf };
typedef unsigned getter(void);

static void *_Atomic last_caller;
static char intact[1];
static const char *victim_name;

static unsigned add_ours(getter *next, void *caller) {
  last_caller = caller;
  return next() + OURS;
}

static void *check_arguments(void *next, void *caller, void *at, size_t a, int b, int c, int d,
                             off64_t offset) {
  (void)next, (void)caller;
  return !at && a == 1 && b == 2 && c == 3 && d == 4 && offset == 0x500000006 ? intact : NULL;
}

#define HOOK(function, with) \
  { .name = #function, .handler = (void (*)(void))with, .library = "libvictim" }
static const struct hr_got_hook hooks[] = {HOOK(getppid, add_ours), HOOK(getuid, add_ours),
                                           HOOK(geteuid, add_ours), HOOK(mmap64, check_arguments)};

static void *open_victim(void) { return open_library(victim_name); }
static unsigned call(void *victim, const char *name) { return ((getter *)symbol(victim, name))(); }
static unsigned jump_adds(void *victim) { return call(victim, "victim_jump") - getppid(); }

static void expect_added(void *victim, unsigned added) {
  CHECK(jump_adds(victim) == added);
  CHECK(call(victim, "victim_address") == getuid() + added);
  CHECK(call(victim, "victim_pointer") == geteuid() + added);
  CHECK(((unsigned (*)(int))symbol(victim, "victim_constant"))(0) == geteuid() + added);
}

static bool is_writable(const void *address) {
  int ends[2];
  CHECK(pipe(ends) == 0 && write(ends[1], address, 1) == 1);
  bool writable = read(ends[0], (void *)address, 1) == 1;
  close(ends[0]), close(ends[1]);
  return writable;
}

static uintptr_t *their_slot;
static getter *their_next;
static unsigned add_theirs(void) { return their_next() + THEIRS; }

static void hook_as_another_sdk(void *victim) {
  jump_adds(victim); // binds the slot
  their_slot = find_slot(victim_name, "getppid");
  their_next = (getter *)overwrite_slot(their_slot, (uintptr_t)add_theirs);
}

static void patches_and_restores_every_kind_of_slot(void) {
  void *victim = open_victim();
  const void *table = ((const void *(*)(void))symbol(victim, "victim_table"))();
  bool was_writable = is_writable(table);
  struct hr_got_report report = hr_got_apply(ALL);
  CHECK(report.patched >= 5 && report.chained == 0 && report.missed == 0);
  CHECK((report.in_vital & ALL) == ALL);
  expect_added(victim, OURS);
  expect_added(victim, OURS); // a lazy binder would have undone it by now
  CHECK(is_writable(table) == was_writable);
  CHECK(hr_got_apply(0).patched == 0);
  expect_added(victim, 0);
  CHECK(is_writable(table) == was_writable);
}

static void passes_on_the_caller_and_every_argument(void) {
  void *victim = open_victim();
  hr_got_apply(ALL);
  jump_adds(victim);
  Dl_info caller;
  CHECK(dladdr(last_caller, &caller) && strstr(caller.dli_fname, victim_name));
  CHECK(((void *(*)(off64_t))symbol(victim, "victim_map"))(0x500000006) == intact);
}

static void removes_some_hooks_and_keeps_others(void) {
  void *victim = open_victim();
  hr_got_apply(ALL);
  hr_got_apply(1);
  CHECK(jump_adds(victim) == OURS && call(victim, "victim_address") == getuid());
}

static void patches_a_library_each_time_it_loads(void) {
  hr_got_apply(ALL);
  for (int i = 0; i < 3; i++) {
    void *victim = open_victim();
    expect_added(victim, OURS);
    CHECK(dlclose(victim) == 0);
  }
  hr_got_apply(0);
  expect_added(open_victim(), 0);
}

// Only the newest libraries are looked at, and those that come and go must not hide one.
static void patches_a_library_behind_others_that_came_and_went(void) {
  bool is_now = strcmp(victim_name, "libvictim_now.so") == 0;
  hr_got_apply(ALL);
  void *earlier = open_library("libspawner.so");
  symbol(earlier, "spawner_run");
  void *victim = open_victim();
  CHECK(dlclose(earlier) == 0);
  for (int i = 0; i < 20; i++) CHECK(dlclose(open_library("libspawner.so")) == 0);
  void *later = open_library(is_now ? "libvictim_lazy.so" : "libvictim_now.so");
  expect_added(victim, OURS);
  expect_added(later, OURS);
}

static void leaves_dlsym_its_caller_and_errno(void) {
  void *victim = open_victim();
  void *(*next)(const char *) = (void *(*)(const char *))symbol(victim, "victim_next");
  void *before[] = {next("victim_jump"), next("hr_got_apply"), next("strlen")};
  hr_got_apply(ALL);
  CHECK(next("victim_jump") == before[0] && next("hr_got_apply") == before[1]);
  errno = EDOM;
  CHECK(next("strlen") == before[2] && errno == EDOM);
}

static void chains_to_an_earlier_hooker(void) {
  void *victim = open_victim();
  hook_as_another_sdk(victim);
  CHECK(hr_got_apply(ALL).chained == 1);
  CHECK(jump_adds(victim) == OURS + THEIRS && is_writable(their_slot));
  hr_got_apply(0);
  CHECK(jump_adds(victim) == THEIRS && *their_slot == (uintptr_t)add_theirs);
}

static void leaves_a_later_hooker_in_place(void) {
  void *victim = open_victim();
  hr_got_apply(ALL);
  hook_as_another_sdk(victim);
  hr_got_refresh();
  hr_got_apply(ALL);
  CHECK(jump_adds(victim) == OURS + THEIRS && *their_slot == (uintptr_t)add_theirs);
  hr_got_apply(0);
  CHECK(jump_adds(victim) == OURS + THEIRS && *their_slot == (uintptr_t)add_theirs);
}

static void leaves_a_variable_that_the_program_has_set(void) {
  void *victim = open_victim();
  getter **variable = symbol(victim, "victim_variable");
  *variable = add_theirs;
  hr_got_apply(ALL);
  CHECK(*variable == add_theirs);
}

static void reports_a_slot_when_lanes_run_out(void) {
  void *victim = open_victim();
  hr_got_apply(ALL);
  hr_got_apply(0);
  hook_as_another_sdk(victim);
  uintptr_t made = 0;
  while (hr_lane_for(1, ++made, false)) continue;
  CHECK(hr_lane_for(1, made, true));
  while (hr_lane_for(1, ++made, true)) continue;
  CHECK(hr_got_apply(ALL).missed == 1 && jump_adds(victim) == THEIRS);
  CHECK(call(victim, "victim_address") == getuid() + OURS);
}

static void skips_a_library_that_hides_its_tables(void) {
  void *victim = open_victim();
  Dl_info info;
  CHECK(dladdr(symbol(victim, "victim_jump"), &info));
  size_t page = sysconf(_SC_PAGESIZE);
  CHECK(mprotect(info.dli_fbase, page, PROT_NONE) == 0);
  CHECK(hr_got_apply(ALL).in_vital == 0);
  CHECK(mprotect(info.dli_fbase, page, PROT_READ | PROT_EXEC) == 0);
}

static atomic_int loaders_left;

static void *load_and_unload(void *name) {
  for (int i = 0; i < 100; i++) {
    void *victim = open_library(name);
    CHECK(jump_adds(victim) % OURS == 0);
    CHECK(dlclose(victim) == 0);
  }
  loaders_left--;
  return NULL;
}

static void survives_loads_and_unloads_on_other_threads(void) {
  char *names[] = {"libvictim_now.so", "libvictim_lazy.so"};
  pthread_t threads[COUNT(names)];
  loaders_left = COUNT(names);
  for (size_t i = 0; i < COUNT(names); i++) {
    CHECK(pthread_create(&threads[i], NULL, load_and_unload, names[i]) == 0);
  }
  for (int round = 0; loaders_left > 0 && round < 5000; round++) hr_got_apply(round % 2 ? 0 : ALL);
  for (size_t i = 0; i < COUNT(names); i++) CHECK(pthread_join(threads[i], NULL) == 0);
  hr_got_apply(ALL);
  expect_added(open_victim(), OURS);
}

#ifndef __ANDROID__ // where dlsym itself may hang in such a child
static atomic_bool forks_over;

static void *look_up_symbols(void *victim) {
  while (!forks_over) symbol(victim, "victim_jump");
  return NULL;
}

static void *apply_again_and_again(void *unused) {
  while (!forks_over) hr_got_apply(ALL);
  return unused;
}

static void fork_beside(void *(*work)(void *)) {
  void *victim = open_victim();
  pthread_t thread;
  hr_got_apply(ALL);
  CHECK(pthread_create(&thread, NULL, work, victim) == 0);
  for (int i = 0, status = 0; i < 100; i++) {
    pid_t child = fork();
    if (child == 0) alarm(5), _exit(jump_adds(victim) != OURS);
    CHECK(waitpid(child, &status, 0) == child && status == 0);
  }
  forks_over = true;
  CHECK(pthread_join(thread, NULL) == 0);
}

static void survives_a_fork_during_dlsym(void) { fork_beside(look_up_symbols); }
static void survives_a_fork_during_patching(void) { fork_beside(apply_again_and_again); }
#endif

int main(int argc, char **argv) {
  static const struct test_case cases[] = {
      CASE(patches_and_restores_every_kind_of_slot),
      CASE(passes_on_the_caller_and_every_argument),
      CASE(removes_some_hooks_and_keeps_others),
      CASE(patches_a_library_each_time_it_loads),
      CASE(patches_a_library_behind_others_that_came_and_went),
      CASE(leaves_dlsym_its_caller_and_errno),
      CASE(chains_to_an_earlier_hooker),
      CASE(leaves_a_later_hooker_in_place),
      CASE(leaves_a_variable_that_the_program_has_set),
      CASE(reports_a_slot_when_lanes_run_out),
      CASE(skips_a_library_that_hides_its_tables),
      CASE(survives_loads_and_unloads_on_other_threads),
#ifndef __ANDROID__
      CASE(survives_a_fork_during_dlsym),
      CASE(survives_a_fork_during_patching),
#endif
  };
  victim_name = getenv("VICTIM");
  CHECK(victim_name || argc == 1);
  hr_got_define(hooks, COUNT(hooks), "libvictim", NULL);
  return run_case(cases, COUNT(cases), argc, argv);
}
