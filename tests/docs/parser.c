// The manual's `./app`: its thread "parser-1" needs half a megabyte of stack.
#include "support/crowd.h"

static __attribute__((noinline)) bool build_tree(void) {
  volatile char tree[512 * KB];
  for (size_t i = sizeof tree; i > 0; i -= KB) tree[i - 1] = 1;
  return tree[KB - 1] == 1;
}

static void *parse(void *unused) {
  pthread_setname_np(pthread_self(), "parser-1");
  CHECK(build_tree());
  return unused;
}

int main(void) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, parse, NULL) == 0 && pthread_join(thread, NULL) == 0);
  puts("parsed");
  return 0;
}
