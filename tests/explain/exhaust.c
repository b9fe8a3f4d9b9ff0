// exhaust HOW: makes a call fail for real, prints its error, and then its own files from /proc.
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
  PAGE = 4096,
  PIECE = 2 << 20,
  MOST_PIECES = 2048,
  MOST_MAPPINGS = 300000,
  MOST_THREADS = 2000
};

static void *wait_forever(void *unused) {
  pause();
  return unused;
}

static void start_threads(int most) {
  for (int i = 0; i < most; i++) {
    pthread_t thread;
    int error = pthread_create(&thread, NULL, wait_forever, NULL);
    if (error == 0) continue;
    printf("pthread_create failed: %s\n", strerror(error));
    return;
  }
}

static void *reserve(size_t size, int access) {
  return mmap(NULL, size, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

// Fills a 32-bit address space, and frees every other piece.
static void fragment(void) {
  static void *pieces[MOST_PIECES];
  int count = 0;
  while (count < MOST_PIECES && (pieces[count] = reserve(PIECE, PROT_NONE)) != MAP_FAILED) count++;
  for (int i = 0; i < count; i += 2) munmap(pieces[i], PIECE);
}

static void use_up_mappings(void) {
  for (int i = 0; i < MOST_MAPPINGS && reserve(PAGE, i % 2 ? PROT_READ : PROT_NONE) != MAP_FAILED;
       i++)
    continue;
}

// As container runtimes did before they knew clone3.
static void forbid_clone3(void) {
  struct sock_filter filter[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone3, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, filter});
}

static void print_file(const char *path) {
  static char block[1 << 16];
  int fd = open(path, O_RDONLY);
  for (ssize_t got; (got = read(fd, block, sizeof block)) > 0;)
    fwrite(block, 1, (size_t)got, stdout);
  close(fd);
}

int main(int argc, char **argv) {
  if (argc < 2) return 2;
  if (strcmp(argv[1], "filtered") == 0) { // runs the rest of its arguments
    forbid_clone3();
    return execvp(argv[2], argv + 2);
  }
  puts("starting"); // allocates the buffer while there is room
  if (strcmp(argv[1], "fragment") == 0) fragment();
  if (strcmp(argv[1], "mappings") == 0) use_up_mappings();
  start_threads(strcmp(argv[1], "threads") == 0 ? MOST_THREADS : 4);
  print_file("/proc/self/status");
  print_file("/proc/self/limits");
  print_file("/proc/self/maps");
  return 0;
}
