hr_unit_test(test_wait_graph SOURCES inspect/wait_graph.c)
