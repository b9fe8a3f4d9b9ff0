// Cases for an installed governor in a 32-bit process whose address space is really full.

#include <stdatomic.h>

#include "check.h"
#include "emulated_proc.h"

#define ROOM (48 * MB)
enum { STOCK_THREADS = ROOM / MB, MOST = 420, PATTERN = 0x5a };

static crowd people;
static char *_Atomic latest_frame;

static void *park_with_data(void *crowd) {
  volatile char data[8 * KB];
  for (size_t i = 0; i < sizeof data; i++) data[i] = PATTERN;
  latest_frame = (char *)data;
  publish_waiting();
  crowd_park(crowd);
  for (size_t i = 0; i < sizeof data; i++) CHECK(data[i] == PATTERN);
  return NULL;
}

static void *park_pinned(void *crowd) {
  pthread_attr_t attributes;
  CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0); // which pins it
  pthread_attr_destroy(&attributes);
  return just_park(crowd);
}

static void install_in_a_full_space(void) {
  publish_pagemap();
  CHECK(headroom_set("cushion", "2M") == 0 && headroom_install() == NULL);
  crowd_add(&people, 1, just_park); // libc and the governor make their tables
  crowd_dismiss(&people);
  leave_room(ROOM);
}

static void reuses_a_stack_of_its_own(void) {
  CHECK(headroom_install() == NULL);
  crowd_add(&people, 1, park_with_data);
  char *first = latest_frame;
  crowd_dismiss(&people);
  CHECK(msync((void *)((uintptr_t)first & -getpagesize()), 1, MS_ASYNC) == 0); // still mapped
  for (int i = 0; i < 50; i++) {
    crowd_add(&people, 1, park_with_data);
    CHECK(latest_frame == first);
    crowd_dismiss(&people);
  }
}

static void trims_waiting_threads_then_recovers(void) {
  install_in_a_full_space();
  uint64_t before = mapped_by_maps();
  size_t held = crowd_add(&people, MOST, park_with_data);
  printf("threads=%zu\n", held);
  CHECK(held > 2 * STOCK_THREADS && people.error == EAGAIN);
  CHECK(stats().trims >= STOCK_THREADS / 2 && stats().pressure && stats().refusals > 0);
  crowd_dismiss(&people);
  crowd_add(&people, 1, park_with_data);
  CHECK(!stats().pressure && stats().shrunk_threads == 0);
  crowd_dismiss(&people);
  headroom_uninstall();
  CHECK(mapped_by_maps() < before + 4 * MB);
}

static void starts_threads_smaller_when_none_can_be_trimmed(void) {
  install_in_a_full_space();
  CHECK(crowd_add(&people, MOST, park_pinned) < MOST && people.error == EAGAIN);
  CHECK(stats().shrunk_threads > stats().trims);
  crowd_dismiss(&people);
}

static void lets_trimmed_threads_end_after_removal(void) {
  install_in_a_full_space();
  uint64_t before = mapped_by_maps();
  CHECK(crowd_add(&people, 2 * STOCK_THREADS, park_with_data) == 2 * STOCK_THREADS &&
        stats().trims > 0);
  headroom_uninstall();
  crowd_dismiss(&people);
  CHECK(mapped_by_maps() < before + 4 * MB);
}

static void rescues_mmap(void) {
  install_in_a_full_space();
  crowd_add(&people, STOCK_THREADS * 3 / 4, park_with_data);
  headroom_uninstall();
  while (reserve(64 * KB)) continue;
  CHECK(headroom_install() == NULL);
  CHECK(reserve(256 * KB) && stats().trims > 0);
  crowd_dismiss(&people);
}

static void hears_of_a_failing_malloc(void) {
  install_in_a_full_space();
  void *volatile block = malloc(2 * ROOM);
  CHECK(block == NULL && stats().refusals > 0);
}

static void changes_nothing_when_observing(void) {
  CHECK(headroom_set("observe", "on") == 0);
  install_in_a_full_space();
  CHECK(crowd_add(&people, MOST, park_with_data) <= STOCK_THREADS + 2);
  CHECK(stats().refusals > 0 && stats().shrunk_threads == 0);
  crowd_dismiss(&people);
}

int main(int argc, char **argv) {
  static const struct test_case cases[] = {
      CASE(reuses_a_stack_of_its_own),
      CASE(trims_waiting_threads_then_recovers),
      CASE(starts_threads_smaller_when_none_can_be_trimmed),
      CASE(lets_trimmed_threads_end_after_removal),
      CASE(rescues_mmap),
      CASE(hears_of_a_failing_malloc),
      CASE(changes_nothing_when_observing),
  };
  return run_case(cases, COUNT(cases), argc, argv);
}
