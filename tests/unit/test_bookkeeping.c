// Random trims, regrowth, exits and foreign mappings on real stacks. The threads never start, so
// they can always be trimmed. After each step the books must agree with the kernel.
#include <string.h>
#include <sys/mman.h>

#include "governor/lifecycle.h"
#include "governor/options.h"
#include "governor/resize.h"
#include "governor/stack_rung.h"
#include "governor/state.h"
#include "os/pages.h"
#include "support/unit.h"

enum { THREADS = 100, FAMILIES = 3, FOREIGN = 32, STEPS = 4000, MARK = 0x5a };

static hr_thread *threads[THREADS];
static unsigned char *foreign[FOREIGN];

static bool readable(uintptr_t address) { return hr_pages_read(&(char){0}, address, 1); }

static bool mapped(uintptr_t start, size_t size) {
  return msync((void *)start, size, MS_ASYNC) == 0;
}

static hr_thread *start_thread(void) {
  static const size_t spans[FAMILIES] = {1044 * HR_KB, 8196 * HR_KB, 300 * HR_KB};
  size_t which = random_below(FAMILIES);
  hr_asked asked = {.span = spans[which], .guard = 4 * HR_KB};
  hr_family *family = hr_family_find(&(hr_creator){.site = which}, &asked, NULL, "");
  hr_thread *thread = hr_thread_new();
  hr_thread_set_family(thread, family);
  thread->born_span = family->level;
  assert_true(hr_stack_get(&thread->stack, family->level, hr_family_guard(family, family->level), 0,
                           false));
  thread->resized = family->level < family->policy.span;
  hr_thread_count(thread);
  ((unsigned char *)thread->stack.high)[-1] = MARK;
  return thread;
}

static void place_foreign_below(const hr_thread *thread) {
  unsigned char **slot = &foreign[random_below(FOREIGN)];
  if (*slot != NULL) munmap(*slot, 4096);
  void *hint = (void *)(thread->stack.low - 4096 * (1 + random_below(100)));
  *slot = mmap(hint, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  **slot = MARK;
}

static void step(void) {
  hr_thread **slot = &threads[random_below(THREADS)], *thread = *slot;
  size_t bytes = 1 + random_below(3 * HR_MB);
  uint64_t before = hr_threads.reclaimed;
  if (thread == NULL) {
    *slot = start_thread();
    return;
  }
  switch (random_below(8)) {
    case 0:
      hr_thread_stillborn(thread, true);
      *slot = NULL;
      break;
    case 1: {
      bool promised = hr_stacks_can_free(bytes, 0);
      assert_int_equal(hr_threads.reclaimed, before);
      uint64_t freed = hr_stacks_free(bytes, 0);
      assert_int_equal(hr_threads.reclaimed, before + freed);
      assert_true(!promised || freed >= bytes);
      break;
    }
    case 2:
      if (hr_stacks_free_range(bytes, 0, false)) {
        assert_true(hr_threads.reclaimed >= before + bytes);
      } else {
        assert_int_equal(hr_threads.reclaimed, before);
      }
      break;
    case 3:
      place_foreign_below(thread);
      break;
    case 4:
      thread->family->level = thread->family->policy.span;
      break; // as when pressure ends
    default:
      hr_regrow(thread);
  }
}

static void check_books(void) {
  hr_thread_totals sum = {0};
  for (hr_thread *thread = NULL; (thread = hr_thread_next(thread)) != NULL;) {
    const hr_stack *stack = &thread->stack;
    size_t span = hr_stack_span(stack), full = thread->family->policy.span;
    assert_in_range(span, hr_options.min_stack, full);
    assert_int_equal(stack->limit - stack->low,
                     span == full ? 4 * HR_KB : hr_stack_guard_for(span));
    assert_int_equal(((unsigned char *)stack->high)[-1], MARK);
    if (random_below(10) == 0) {
      assert_true(mapped(stack->low, span) && !readable(stack->low) && !readable(stack->limit - 1));
    }
    sum.alive++;
    sum.shrunk += span < full;
    sum.reclaimed += full - span;
  }
  assert_int_equal(hr_threads.alive, sum.alive);
  assert_int_equal(hr_threads.shrunk, sum.shrunk);
  assert_int_equal(hr_threads.reclaimed, sum.reclaimed);
  for (size_t i = 0; i < FOREIGN; i++) assert_true(foreign[i] == NULL || *foreign[i] == MARK);
}

static void books_agree_with_the_kernel(void **state) {
  (void)state;
  assert_int_equal(pthread_key_create(&hr_governor.key, NULL), 0);
  hr_governor.top_overhead = 8 * HR_KB;
  hr_governor.active = true;
  for (int i = 0; i < STEPS; i++) {
    step();
    check_books();
  }
  assert_true(hr_families[0].trims > 20);
}

static void a_span_is_the_least_that_leaves_what_is_needed(void **state) {
  (void)state;
  for (int round = 0; round < 5000; round++) {
    size_t usable = random_below(2 * HR_MB), span = hr_stack_span_for(usable), less = span - 4096;
    assert_in_range(hr_stack_guard_for(span), 16 * HR_KB, 64 * HR_KB);
    assert_true(span - hr_stack_guard_for(span) >= usable);
    assert_true(less < usable + hr_stack_guard_for(less));
  }
}

static void a_runtimes_stack_is_reused_by_its_threads_alone(void **state) {
  (void)state;
  hr_stack first, native, second;
  assert_true(hr_stack_get(&first, HR_MB, 4 * HR_KB, 0, true));
  uintptr_t high = first.high;
  hr_stack_recycle(&first, false, true);
  assert_true(hr_stack_get(&native, HR_MB, 4 * HR_KB, 0, false) && native.high != high);
  assert_true(hr_stack_get(&second, HR_MB, 4 * HR_KB, 0, true) && second.high == high);
}

// The pool tells stacks apart by span and guard, and ART's page stays where the last thread had it.
static void stacks_of_one_shape_have_arts_page_in_one_place(void **state) {
  (void)state;
  hr_family as_asked = {.asked = {.span = 1044 * HR_KB, .guard = 4 * HR_KB, .of_runtime = true},
                        .policy = {.span = 1044 * HR_KB, .guard = 16 * HR_KB}};
  hr_family shrunk = as_asked;
  shrunk.asked.span *= 2;
  assert_int_equal(hr_thread_guard_to_tell(&(hr_thread){.family = &as_asked}, 1044 * HR_KB),
                   hr_thread_guard_to_tell(&(hr_thread){.family = &shrunk}, 1044 * HR_KB));
}

static void a_record_is_small(void **state) {
  (void)state;
  assert_true(sizeof(hr_thread) < 256);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(books_agree_with_the_kernel),
      cmocka_unit_test(a_span_is_the_least_that_leaves_what_is_needed),
      cmocka_unit_test(a_runtimes_stack_is_reused_by_its_threads_alone),
      cmocka_unit_test(stacks_of_one_shape_have_arts_page_in_one_place),
      cmocka_unit_test(a_record_is_small),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
