// A library whose load writes to every thread's static TLS, and runs a thread under the loader's
// lock.
#include <pthread.h>

static __thread volatile int answer __attribute__((tls_model("initial-exec"))) = 42;

int run_plugin(void) { return answer; }

static void *nothing(void *unused) { return unused; }

__attribute__((constructor)) static void run_a_thread(void) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, nothing, NULL) == 0) pthread_join(thread, NULL);
}
