// api THREADS FAMILIES RULES LIBRARY...: prints the nanoseconds that each function of headroom.h
// takes in a process of that size. Half of the libraries are loaded after Headroom is installed.
#include <dlfcn.h>

#include "headroom.h"
#include "support/crowd.h"

enum { ROUNDS = 7, QUICK_CALLS = 200 };

static long number(const char *text) { return strtol(text, NULL, 10); }

// The least of some rounds, for one of that many calls.
#define TIME(name, rounds, calls, ...)                                \
  do {                                                                \
    uint64_t least = UINT64_MAX;                                      \
    for (int round = 0; round < (rounds); round++) {                  \
      uint64_t start = nanoseconds();                                 \
      for (int call = 0; call < (calls); call++) (void)(__VA_ARGS__); \
      uint64_t taken = (nanoseconds() - start) / (calls);             \
      if (taken < least) least = taken;                               \
    }                                                                 \
    printf("%s=%llu\n", name, (unsigned long long)least);             \
  } while (0)
#define ONCE(name, ...) TIME(name, 1, 1, __VA_ARGS__)
#define SLOW(name, ...) TIME(name, ROUNDS, 1, __VA_ARGS__)
#define QUICK(name, ...) TIME(name, ROUNDS, QUICK_CALLS, __VA_ARGS__)

static sem_t parked;

static void *wait_for_good(void *unused) {
  sem_post(&parked);
  pause();
  return unused;
}

// Threads that ask for different sizes are different families.
static void start_threads(long threads, long families) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  for (long i = 0; i < threads; i++) {
    pthread_t thread;
    pthread_attr_setstacksize(&attributes, 256 * KB + (size_t)(i % families) * 4 * KB);
    CHECK(pthread_create(&thread, &attributes, wait_for_good, NULL) == 0 && sem_wait(&parked) == 0);
  }
  pthread_attr_destroy(&attributes);
}

static void load(char **paths, int count) {
  for (int i = 0; i < count; i++) {
    void *library = dlopen(paths[i], RTLD_NOW);
    CHECK(library && dlsym(library, "spawner_run"));
  }
}

static void add_rules(long count) {
  for (long i = 0; i < count; i++) {
    char rule[64];
    snprintf(rule, sizeof rule, "com.example.service%ld.*=keep", i);
    CHECK(headroom_set("rule", rule) == 0);
  }
}

static void report(void) {
  char *text = headroom_report();
  CHECK(text != NULL);
  free(text);
}

static void ignore(const headroom_alert *alert, void *context) { (void)alert, (void)context; }

int main(int argc, char **argv) {
  CHECK(argc >= 4);
  int half = (argc - 4) / 2, nowhere = open("/dev/null", O_WRONLY);
  headroom_stats stats;
  headroom_sizes sizes;
  sem_init(&parked, 0, 0);
  ONCE("loading libraries, before install", load(argv + 4, half));
  ONCE("`headroom_set`, all the rules", add_rules(number(argv[3])));
  ONCE("`headroom_install`, first", CHECK(headroom_install() == NULL));
  ONCE("loading as many, after install", load(argv + 4 + half, half));
  start_threads(number(argv[1]), number(argv[2]));

  QUICK("`headroom_install`, again", CHECK(headroom_install() == NULL));
  QUICK("`headroom_version`", headroom_version());
  QUICK("`headroom_set`", CHECK(headroom_set("min-stack", "256K") == 0));
  QUICK("`headroom_why_not`", headroom_why_not("webview"));
  QUICK("`headroom_use_own_hooks`", headroom_use_own_hooks());
  QUICK("`headroom_get_stats`", headroom_get_stats(&stats, sizeof stats));
  QUICK("`headroom_get_sizes`", headroom_get_sizes(&sizes, sizeof sizes));
  QUICK("`headroom_shrink_heap`, no heap", headroom_shrink_heap(64 * MB));
  QUICK("`headroom_shrink_to_share`, no heap", headroom_shrink_to_share(1));
  QUICK("`headroom_release_webview`, no WebView", headroom_release_webview());
  SLOW("`headroom_report`", report());
  SLOW("`headroom_write_report`", CHECK(headroom_write_report(nowhere) == 0));
  SLOW("`headroom_save_profile`", CHECK(headroom_save_profile() == 0));
  SLOW("`headroom_set_enabled`, off and on", headroom_set_enabled(0), headroom_set_enabled(1));
  ONCE("`headroom_listen`, first", CHECK(headroom_listen(ignore, NULL) == 0));
  ONCE("`headroom_uninstall`", headroom_uninstall());
  CHECK(stats.threads == (uint64_t)number(argv[1]) && stats.families == (uint64_t)number(argv[2]));
}
