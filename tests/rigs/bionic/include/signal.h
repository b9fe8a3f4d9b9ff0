#pragma once
#include <time.h>

// bionic lays these two out in its own way.
#define sigaction kernel_sigaction
#define sigset_t kernel_sigset_t
#include <asm/sigcontext.h>
#include <linux/signal.h>
#undef sigaction
#undef sigset_t
#undef sa_handler
#undef sa_sigaction

typedef int sig_atomic_t;
typedef struct {
  unsigned long bits;
} sigset_t;

struct sigaction {
#ifdef __LP64__
  int sa_flags;
#endif
  union {
    void (*sa_handler)(int);
    void (*sa_sigaction)(int, siginfo_t *, void *);
  };
  sigset_t sa_mask;
#ifndef __LP64__
  int sa_flags;
#endif
  void (*sa_restorer)(void);
};

// As far as the registers; the kernel's goes on.
typedef struct ucontext {
  unsigned long uc_flags;
  struct ucontext *uc_link;
  stack_t uc_stack;
#if defined(__aarch64__)
  char signal_mask[128];
  struct sigcontext uc_mcontext;
#elif defined(__arm__)
  struct sigcontext uc_mcontext;
#else
  struct {
    long gregs[sizeof(long) == 8 ? 23 : 19];
  } uc_mcontext;
#endif
} ucontext_t;
#if defined(__i386__)
enum { REG_ESP = 7, REG_EIP = 14 };
#elif defined(__x86_64__)
enum { REG_RSP = 15, REG_RIP = 16 };
#endif

int sigaction(int, const struct sigaction *, struct sigaction *);
__sighandler_t signal(int, __sighandler_t);
int sigaltstack(const stack_t *, stack_t *);
int sigemptyset(sigset_t *);
int sigfillset(sigset_t *);
int sigaddset(sigset_t *, int);
int sigdelset(sigset_t *, int);
int sigismember(const sigset_t *, int);
int sigpending(sigset_t *);
int sigprocmask(int, const sigset_t *, sigset_t *);
int pthread_sigmask(int, const sigset_t *, sigset_t *);
int pthread_kill(pthread_t, int);
int kill(pid_t, int);
int raise(int);
