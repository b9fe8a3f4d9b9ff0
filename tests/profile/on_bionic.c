// on_bionic PROFILE KB: installs Headroom at 256K, and recurses KB deep on one thread. A crash
// reporter that was there first prints "reported=1" and exits.
#include <signal.h>

#include "android/programs/check.h"

__attribute__((noinline)) static size_t descend(size_t kilobytes) {
  volatile char frame[KB];
  for (size_t i = 0; i < sizeof frame; i++) frame[i] = 1;
  return kilobytes == 0 ? 0 : descend(kilobytes - 1) + frame[0];
}

static void *dive(void *kilobytes) { return (void *)descend((size_t)kilobytes); }

static void report(int signal) {
  static const char line[] = "reported=1\n";
  _exit(signal != SIGSEGV || write(STDOUT_FILENO, line, sizeof line - 1) < 0);
}

int main(int argc, char **argv) {
  pthread_t thread;
  void *reached = NULL;
  CHECK(argc == 3);
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = report, .sa_flags = SA_ONSTACK}, NULL);
  CHECK(headroom_set("profile", argv[1]) == 0 && headroom_set("stack-size", "256K") == 0);
  CHECK(headroom_install() == NULL);
  CHECK(pthread_create(&thread, NULL, dive, (void *)strtoul(argv[2], NULL, 10)) == 0);
  CHECK(pthread_join(thread, &reached) == 0 && headroom_save_profile() == 0);
  printf("reached_kb=%zu\n", (size_t)reached);
  return 0;
}
