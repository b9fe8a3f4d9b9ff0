// sized ACTION...: for the tests of options and messages. Each action is one of:
//   thread:NAME   park a default-size thread that names itself
//   sized:NAME    the same with an explicit size of 600K
//   set:NAME=VAL  call headroom_set
//   storm         park threads in 60 MB until one is refused, and print how many
//   storm-anywhere  the same with no limit on addresses
//   crowd         park 100 threads in 60 MB, and print the room that is left
//   fill-maps     use up all but a few mappings
//   reopen:FILE   make FILE descriptor 2
// At the end it prints the kilobytes of stack that each named thread has left.
#include <sys/prctl.h>

#include "governor/cases.h"

typedef struct {
  const char *name;
  const volatile char *frame;
} named_thread;

static crowd named, many;

static void *park_named(void *argument) {
  named_thread *self = argument;
  volatile char here = 0;
  self->frame = &here;
  // Both ways of taking a name.
  CHECK((strlen(self->name) % 2 ? prctl(PR_SET_NAME, self->name)
                                : pthread_setname_np(pthread_self(), self->name)) == 0);
  crowd_park(&named);
  return NULL;
}

static void start_named(named_thread *thread, size_t size) {
  pthread_attr_t attributes;
  pthread_t handle;
  pthread_attr_init(&attributes);
  if (size != 0) pthread_attr_setstacksize(&attributes, size);
  CHECK(pthread_create(&handle, &attributes, park_named, thread) == 0);
  await(&named.arrived);
}

static void fill_maps(void) {
  size_t page = (size_t)getpagesize(), pages = 200000, used = 0;
  char *start = reserve(pages * page);
  CHECK(start != NULL);
  while (used < pages && mprotect(start + used * page, page, PROT_READ) == 0) used += 2;
  if (used >= pages) exit(77); // this machine allows too many
  munmap(start, 100 * page);
}

static void set(char *assignment) {
  int (*set_option)(const char *, const char *) = dlsym(RTLD_DEFAULT, "headroom_set");
  char *value = strchr(assignment, '=');
  CHECK(set_option != NULL && value != NULL);
  *value++ = '\0';
  printf("%s=%d\n", assignment, set_option(assignment, value));
}

int main(int argc, char **argv) {
  static named_thread threads[32];
  size_t count = 0;
  CHECK(argc <= 32 && printf("active=%d\n", (int)stats().active) > 0);
  crowd_add(&named, 0, NULL);
  for (int i = 1; i < argc; i++) {
    char *colon = strchr(argv[i], ':'), *operand = colon ? colon + 1 : argv[i];
    if (strncmp(argv[i], "storm", 5) == 0) {
      if (strcmp(argv[i], "storm-anywhere") != 0) leave_room(60 * MB);
      printf("threads=%zu\n", crowd_add(&many, 2000, just_park));
      printf("trims=%d\n", (int)stats().trims);
    } else if (strcmp(argv[i], "crowd") == 0) {
      leave_room(60 * MB);
      CHECK(crowd_add(&many, 100, just_park) == 100);
      printf("free_mb=%d\n", (int)(stats().free_bytes / MB));
    } else if (strcmp(argv[i], "fill-maps") == 0) {
      fill_maps();
    } else if (strncmp(argv[i], "reopen:", 7) == 0) {
      CHECK(dup2(open(operand, O_WRONLY | O_CREAT, 0600), STDERR_FILENO) == STDERR_FILENO);
    } else if (strncmp(argv[i], "set:", 4) == 0) {
      set(operand);
    } else {
      threads[count].name = operand;
      start_named(&threads[count++], strncmp(argv[i], "sized:", 6) == 0 ? 600 * KB : 0);
    }
  }
  for (size_t i = 0; i < count; i++) {
    printf("%s=%zu\n", threads[i].name, room_below(threads[i].frame) / KB);
  }
  return 0;
}
