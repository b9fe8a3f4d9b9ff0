#include "inspect/wait_graph.h"

// What `cycle` holds until it is known.
enum { UNSEEN = -2, ON_PATH = -3 };

static hr_wait_node *owner_of(hr_wait_node *nodes, size_t count, const hr_wait_node *node) {
  return node->waits_for >= 0 && (size_t)node->waits_for < count ? &nodes[node->waits_for] : NULL;
}

size_t hr_wait_graph_solve(hr_wait_node *nodes, size_t count) {
  for (size_t i = 0; i < count; i++) {
    nodes[i] = (hr_wait_node){.waits_for = nodes[i].waits_for, .cycle = UNSEEN};
  }
  int32_t cycles = 0;
  for (size_t i = 0; i < count; i++) {
    hr_wait_node *end = &nodes[i];
    for (; end && end->cycle == UNSEEN; end = owner_of(nodes, count, end)) end->cycle = ON_PATH;

    if (end && end->cycle == ON_PATH) {
      end->leads_cycle = true;
      for (hr_wait_node *member = end; !member->in_cycle; member = &nodes[member->waits_for]) {
        member->in_cycle = true;
        member->cycle = cycles;
      }
      cycles++;
    }
    int32_t fate = end ? end->cycle : HR_WAIT_NONE;
    for (hr_wait_node *at = &nodes[i]; at && at->cycle == ON_PATH; at = owner_of(nodes, count, at))
      at->cycle = fate;
  }
  return (size_t)cycles;
}
