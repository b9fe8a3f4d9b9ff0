#include "os/sys.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <time.h>

#if defined(__x86_64__)
long hr_syscall6(long number, long a, long b, long c, long d, long e, long f) {
  register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  return number;
}
#elif defined(__aarch64__)
long hr_syscall6(long number, long a, long b, long c, long d, long e, long f) {
  register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b;
  register long x2 __asm__("x2") = c, x3 __asm__("x3") = d, x4 __asm__("x4") = e;
  register long x5 __asm__("x5") = f;
  __asm__ volatile("svc 0"
                   : "+r"(x0)
                   : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                   : "memory");
  return x0;
}
#elif defined(__i386__)
// The call needs every register, the frame pointer too, which inline assembly cannot ask for.
#define PUSH(r) "push %" r "\n .cfi_adjust_cfa_offset 4\n .cfi_rel_offset %" r ", 0\n"
#define POP(r) "pop %" r "\n .cfi_adjust_cfa_offset -4\n .cfi_restore %" r "\n"
// clang-format off
__asm__(".pushsection .text\n .globl hr_enter_kernel\n .hidden hr_enter_kernel\n"
        ".type hr_enter_kernel, @function\n hr_enter_kernel: .cfi_startproc\n"
        PUSH("ebp") PUSH("edi") PUSH("esi") PUSH("ebx")
        "mov 20(%esp), %eax\n mov 24(%esp), %ebx\n mov 28(%esp), %ecx\n mov 32(%esp), %edx\n"
        "mov 36(%esp), %esi\n mov 40(%esp), %edi\n mov 44(%esp), %ebp\n"
        "cmpl $0, 48(%esp)\n je 1f\n call *48(%esp)\n jmp 2f\n 1: int $0x80\n 2:\n"
        POP("ebx") POP("esi") POP("edi") POP("ebp")
        "ret\n .cfi_endproc\n .size hr_enter_kernel, . - hr_enter_kernel\n .popsection");
// clang-format on
__attribute__((visibility("hidden"))) long hr_enter_kernel(long number, long a, long b, long c,
                                                           long d, long e, long f, uintptr_t entry);

// In a virtual machine, the interrupt can cost 25 times what the kernel's own entry point does.
static uintptr_t fast_entry;
__attribute__((constructor)) static void find_fast_entry(void) {
  fast_entry = getauxval(AT_SYSINFO);
}

long hr_syscall6(long number, long a, long b, long c, long d, long e, long f) {
  return hr_enter_kernel(number, a, b, c, d, e, f, fast_entry);
}
#elif defined(__arm__)
// The number goes in r7, which is Thumb's frame pointer, so inline assembly cannot ask for it.
__asm__(
    ".pushsection .text\n .arm\n .balign 4\n .globl hr_syscall6\n .hidden hr_syscall6\n"
    ".type hr_syscall6, %function\n hr_syscall6: .fnstart\n"
    "mov ip, sp\n .save {r4-r7}\n push {r4-r7}\n"
    "mov r7, r0\n mov r0, r1\n mov r1, r2\n mov r2, r3\n ldm ip, {r3-r5}\n svc 0\n"
    "pop {r4-r7}\n bx lr\n .fnend\n .size hr_syscall6, . - hr_syscall6\n"
#ifdef __thumb__
    ".thumb\n"
#endif
    ".popsection");
#else
#error "Headroom supports x86 and ARM, 32- and 64-bit"
#endif

#ifdef __thumb2__
__attribute__((noinline)) long hr_syscall3(long number, long a, long b, long c) {
  return hr_syscall6(number, a, b, c, 0, 0, 0);
}
#endif

long hr_sys_open(const char *path) {
  return hr_syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_LARGEFILE);
}

long hr_sys_read(long fd, void *buffer, size_t size) {
  long result;
  do result = hr_syscall(SYS_read, fd, buffer, size);
  while (result == -EINTR);
  return result;
}

void hr_sys_close(long fd) { hr_syscall(SYS_close, fd); }

long hr_sys_read_file(const char *path, char *buffer, size_t size) {
  buffer[0] = '\0';
  long fd = hr_sys_open(path);
  if (fd < 0) return fd;
  long length = hr_sys_read(fd, buffer, size - 1);
  hr_sys_close(fd);
  if (length > 0) buffer[length] = '\0';
  return length;
}

uint64_t hr_sys_now(void) {
  long time[2] = {0, 0}; // this call's timespec, whatever libc's time_t is
  hr_syscall(SYS_clock_gettime, CLOCK_MONOTONIC, time);
  return (uint64_t)time[0] * 1000000000U + (uint64_t)time[1];
}

uint64_t hr_sys_coarse_now(void) {
  struct timespec time = {0};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  return (uint64_t)time.tv_sec * 1000000000U + (uint64_t)time.tv_nsec;
}
