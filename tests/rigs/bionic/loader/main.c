// loader PROGRAM [ARGUMENT...]: runs a 32-bit ARM program on real bionic.
//
// Debian has that libc.so but not Android's loader for it, so this one stands in. It starts the
// main thread as Android 9's __libc_init_main_thread does, with two functions that libc does not
// export: the build reads their offsets from its symbol table.

#include <asm/unistd.h>
#include <string.h>

#include "libraries.h"
#include "os/sys.h"

enum { TLS_SLOT_ARGUMENTS = 3, THREAD_WORDS = 1024 };

// bionic's KernelArgumentBlock.
static struct {
  uintptr_t count;
  char **arguments, **environment;
  uintptr_t *auxiliary;
  void **abort_message;
} block;

// The start of bionic's pthread_internal_t. Its TLS slots are somewhere in the rest.
static _Alignas(16) struct {
  void *next, *previous;
  long tid, pid;
  uintptr_t rest[THREAD_WORDS];
} main_thread;

// Takes this program's own name out of what the kernel passed, without moving the stack pointer.
static void read_arguments(uintptr_t *stack) {
  static void *abort_message;
  char **arguments = (char **)stack + 1, **end = arguments + stack[0] + 1;
  while (*end) end++;
  uintptr_t *auxiliary = (uintptr_t *)end + 1, *last = auxiliary;
  while (*last != AT_NULL) last += 2;
  for (uintptr_t *word = stack + 1; word <= last; word++) word[0] = word[1];

  block.count = --stack[0];
  block.arguments = arguments;
  block.environment = arguments + block.count + 1;
  block.auxiliary = auxiliary - 1;
  block.abort_message = &abort_message;
}

static void start_main_thread(uintptr_t libc) {
  static uintptr_t early_tls[16]; // holds errno for the first call
  hr_syscall(__ARM_NR_set_tls, early_tls);
  ((void (*)(void *))(libc + INIT_TLS_OFFSET))(&main_thread);
  uintptr_t *tls = main_thread.rest;
  while (*tls != (uintptr_t)tls) tls++; // the first slot points to itself
  hr_syscall(__ARM_NR_set_tls, tls);
  main_thread.tid = main_thread.pid = hr_syscall(SYS_set_tid_address, &main_thread.tid);
  ((void (*)(void *))(libc + INIT_THREAD_OFFSET))(&main_thread);
  tls[TLS_SLOT_ARGUMENTS] = (uintptr_t)&block;
}

__attribute__((used)) static void start(uintptr_t *stack) {
  static const char variable[] = "LD_LIBRARY_PATH=";
  read_arguments(stack);
  if (block.count == 0) die("usage: ", "loader PROGRAM [ARGUMENT...]");
  for (char **entry = block.environment; *entry; entry++) {
    if (memcmp(*entry, variable, strlen(variable)) == 0) search_path = *entry + strlen(variable);
  }
  struct library *program = load(block.arguments[0]), *libc = load("libc.so");
  if (!program || !libc) die("cannot load ", block.arguments[0]);
  start_main_thread(libc->image.dlpi_addr);
  construct(libc);
  construct(program);
  __asm__ volatile("mov sp, %0\n bx %1" : : "r"(stack), "r"(program->entry));
}

__asm__(".text\n .globl _start\n .type _start, %function\n _start: mov r0, sp\n b start");
