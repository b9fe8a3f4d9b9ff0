// A library whose constructor installs Headroom while another thread is at it too. That thread
// waits for the loader's lock, which the constructor holds.
#include <pthread.h>
#include <unistd.h>

#include "headroom.h"

pthread_t other_installer;

static void *install(void *unused) {
  (void)unused;
  return (void *)headroom_install();
}

__attribute__((constructor)) static void install_twice(void) {
  pthread_create(&other_installer, NULL, install, NULL);
  usleep(100 * 1000);
  headroom_install();
}
