// The registers of a thread that a signal has interrupted.
#pragma once

#include <signal.h>
#include <ucontext.h>

#if defined(__x86_64__)
#define HR_CONTEXT_SP(context) (context)->uc_mcontext.gregs[REG_RSP]
#define HR_CONTEXT_RESULT(context) (context)->uc_mcontext.gregs[REG_RAX]
#elif defined(__i386__)
#define HR_CONTEXT_SP(context) (context)->uc_mcontext.gregs[REG_ESP]
#define HR_CONTEXT_RESULT(context) (context)->uc_mcontext.gregs[REG_EAX]
#elif defined(__aarch64__)
#define HR_CONTEXT_SP(context) (context)->uc_mcontext.sp
#define HR_CONTEXT_RESULT(context) (context)->uc_mcontext.regs[0]
#else
#define HR_CONTEXT_SP(context) (context)->uc_mcontext.arm_sp
#define HR_CONTEXT_RESULT(context) (context)->uc_mcontext.arm_r0
#endif
