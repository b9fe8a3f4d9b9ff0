// The calls of Native.java that use up addresses, or reach Headroom's C API.
#include <dlfcn.h>
#include <glob.h>
#include <jni.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "headroom.h"
#include "os/pages.h"
#include "os/sys.h"
#include "rival.h"

enum { MOST_BLOCKS = 8192 };
enum { MALLOC, MMAP, THREAD };

static void *blocks[MOST_BLOCKS];
static jint times[MOST_BLOCKS];
static atomic_int held;

NATIVE(jint, burst, jint kilobytes, jint most) {
  jint count = 0;
  for (; count < most && held < MOST_BLOCKS / 2; count++) {
    uint64_t start = hr_sys_now();
    void *block = malloc((size_t)kilobytes << 10);
    if (block == NULL) break;
    int at = held++;
    times[at] = (jint)((hr_sys_now() - start) / 1000);
    blocks[at] = memset(block, 1, 64);
  }
  return count;
}

NATIVE(jintArray, burstTimes) {
  jintArray array = (*env)->NewIntArray(env, held);
  if (array != NULL) (*env)->SetIntArrayRegion(env, array, 0, held, times);
  return array;
}

NATIVE(void, freeBlocks, jint count) {
  while (count-- > 0 && held > 0) free(blocks[--held]);
}

NATIVE(void, exhaust, jint kilobytes) {
  for (size_t size = 256 * HR_MB; size >= (size_t)kilobytes << 10;) {
    if (hr_pages_reserve(size) == 0) size /= 2;
  }
}

static bool get_mapping(size_t size) {
  char *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start != MAP_FAILED) start[0] = start[size - 1] = 1;
  return start != MAP_FAILED;
}

static void *stay(void *unused) {
  for (;;) pause();
  return unused;
}

typedef struct {
  jint call;
  size_t size;
  bool got;
} order;

static void *get(void *data) {
  order *wanted = data;
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, wanted->size);
  wanted->got = wanted->call == MMAP     ? get_mapping(wanted->size)
                : wanted->call == THREAD ? pthread_create(&thread, &attributes, stay, NULL) == 0
                                         : (blocks[held++] = malloc(wanted->size)) != NULL;
  return NULL;
}

NATIVE(jboolean, getUnattached, jint call, jint megabytes) {
  static char stack[256 * HR_KB];
  order wanted = {call, (size_t)megabytes << 20, false};
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack, sizeof stack);
  if (pthread_create(&thread, &attributes, get, &wanted) != 0) abort();
  pthread_join(thread, NULL);
  return wanted.got;
}

NATIVE(jboolean, getWhileAllAreSuspended, jint megabytes) {
  void (*suspend)(void *, const char *, bool) = art_export("_ZN3art16ScopedSuspendAllC1EPKcb");
  void (*resume)(void *) = art_export("_ZN3art16ScopedSuspendAllD1Ev");
  char scope[16];
  suspend(scope, "a test", false);
  bool got = get_mapping((size_t)megabytes << 20);
  resume(scope);
  return got;
}

NATIVE(jboolean, getInCritical, jbyteArray array, jint megabytes) {
  void *bytes = (*env)->GetPrimitiveArrayCritical(env, array, NULL);
  bool got = get_mapping((size_t)megabytes << 20);
  (*env)->ReleasePrimitiveArrayCritical(env, array, bytes, 0);
  return got;
}

NATIVE(jboolean, getInForkedChild, jint megabytes) {
  int status = 0;
  pid_t child = fork();
  if (child == 0) _exit(get_mapping((size_t)megabytes << 20));
  if (child < 0 || waitpid(child, &status, 0) != child || !WIFEXITED(status)) abort();
  return WEXITSTATUS(status) != 0;
}

NATIVE(jboolean, holdCritical, jbyteArray array, jint microseconds) {
  size_t length = (size_t)(*env)->GetArrayLength(env, array);
  char *bytes = (*env)->GetPrimitiveArrayCritical(env, array, NULL);
  char first = bytes[0];
  usleep((useconds_t)microseconds);
  bool same = bytes[0] == first && memcmp(bytes, bytes + 1, length - 1) == 0;
  (*env)->ReleasePrimitiveArrayCritical(env, array, bytes, JNI_ABORT);
  return same;
}

NATIVE(jint, mappedMb) {
  hr_space space;
  return hr_space_measure(&space) ? (jint)((space.size - space.room) >> 20) : -1;
}

NATIVE(jstring, shrink, jint megabytes) {
  __typeof__(headroom_shrink_heap) *shrink = dlsym(RTLD_DEFAULT, "headroom_shrink_heap");
  const char *problem = shrink((size_t)megabytes << 20);
  return problem ? (*env)->NewStringUTF(env, problem) : NULL;
}

NATIVE(jint, size, jint field) {
  __typeof__(headroom_get_sizes) *get_sizes = dlsym(RTLD_DEFAULT, "headroom_get_sizes");
  uint64_t sizes[sizeof(headroom_sizes) / sizeof(uint64_t)];
  get_sizes((headroom_sizes *)sizes, sizeof sizes);
  return (jint)(sizes[field] >> 20);
}

// ART unloads this library as it ends, after it has dealt with the daemons that are left.
__attribute__((destructor)) static void say_whether_worker_is_left(void) {
  glob_t names;
  int left = 0;
  if (glob("/proc/self/task/*/comm", 0, NULL, &names) != 0) return;
  for (size_t i = 0; i < names.gl_pathc; i++) {
    char name[32] = "";
    hr_sys_read_file(names.gl_pathv[i], name, sizeof name);
    left += strcmp(name, "headroom-heap\n") == 0;
  }
  printf("workers_at_exit=%d\n", left);
  globfree(&names);
}
