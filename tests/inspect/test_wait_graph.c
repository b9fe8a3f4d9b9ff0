// The linear solver against the definition, on random graphs.
#include "inspect/wait_graph.h"
#include "support/unit.h"

enum { MOST_NODES = 40, LONG_CHAIN = 1000000 };

// Where `steps` waits lead from `from`, or HR_WAIT_NONE.
static int follow(const hr_wait_node *nodes, int count, int from, int steps) {
  for (; steps > 0 && from != HR_WAIT_NONE; steps--) {
    from = nodes[from].waits_for;
    if (from < 0 || from >= count) from = HR_WAIT_NONE;
  }
  return from;
}

static bool reaches(const hr_wait_node *nodes, int count, int from, int to) {
  for (int steps = 1; steps <= count; steps++) {
    if (follow(nodes, count, from, steps) == to) return true;
  }
  return false;
}

static void cycles_have_exactly_their_members(void **state) {
  (void)state;
  for (int round = 0; round < 500; round++) {
    hr_wait_node nodes[MOST_NODES];
    int count = (int)random_below(MOST_NODES + 1);
    for (int i = 0; i < count; i++) nodes[i].waits_for = (int)random_below(count + 4) - 2;
    size_t cycles = hr_wait_graph_solve(nodes, count), leaders = 0;
    for (int i = 0; i < count; i++) {
      assert_int_equal(nodes[i].in_cycle, reaches(nodes, count, i, i));
      assert_int_equal(nodes[i].cycle == HR_WAIT_NONE,
                       follow(nodes, count, i, count) == HR_WAIT_NONE);
      if (!nodes[i].leads_cycle) continue;
      leaders++;
      assert_true(nodes[i].in_cycle);
      assert_in_range(nodes[i].cycle, 0, cycles - 1);
      for (int j = 0; j < count; j++)
        assert_int_equal(nodes[j].cycle == nodes[i].cycle, reaches(nodes, count, j, i));
    }
    assert_int_equal(leaders, cycles);
  }
}

static void a_million_threads_queue_behind_one_that_waits_for_itself(void **state) {
  (void)state;
  static hr_wait_node nodes[LONG_CHAIN];
  for (int i = 1; i < LONG_CHAIN; i++) nodes[i].waits_for = i - 1;
  assert_int_equal(hr_wait_graph_solve(nodes, LONG_CHAIN), 1);
  assert_true(nodes[0].in_cycle);
  assert_false(nodes[LONG_CHAIN - 1].in_cycle);
  assert_int_equal(nodes[LONG_CHAIN - 1].cycle, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(cycles_have_exactly_their_members),
      cmocka_unit_test(a_million_threads_queue_behind_one_that_waits_for_itself),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
