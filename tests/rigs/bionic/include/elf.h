#pragma once
#include <linux/auxvec.h>
#include <linux/elf.h>
#include <sys/types.h>

#ifndef PT_GNU_RELRO
#define PT_GNU_RELRO 0x6474e552
#endif
#define DT_BIND_NOW 24
#define DT_INIT_ARRAY 25
#define DT_INIT_ARRAYSZ 27
#define DT_FLAGS 30
#define DT_GNU_HASH 0x6ffffef5
#define STT_GNU_IFUNC 10

#define R_386_32 1
#define R_386_GLOB_DAT 6
#define R_386_JMP_SLOT 7
#define R_X86_64_64 1
#define R_X86_64_GLOB_DAT 6
#define R_X86_64_JUMP_SLOT 7
#define R_ARM_ABS32 2
#define R_ARM_GLOB_DAT 21
#define R_ARM_JUMP_SLOT 22
#define R_ARM_RELATIVE 23
#define R_AARCH64_ABS64 257
#define R_AARCH64_GLOB_DAT 1025
#define R_AARCH64_JUMP_SLOT 1026
