// Reads a process's files and memory, into memory that the caller supplies. Nothing here stops
// the process, allocates, or faults on a bad address.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "inspect/maps.h"
#include "inspect/word.h"

enum { HR_PROC_PATH_SIZE = 96 };

typedef struct {
  char *unused, *end; // what is left of the caller's memory
  const char *root;   // where procfs is mounted
  int live_tid;       // a thread that has not exited: an exited leader shows no memory
  int memory_tid;     // the same thread, as system calls know it
  bool is_self;
  long tasks;         // the open task folder
  unsigned word_size; // of the process, in bytes
  int error;          // why the last read failed
  char path[HR_PROC_PATH_SIZE];
} hr_proc;

// Takes zeroed memory for good. NULL if that would leave too little to read files into.
void *hr_proc_take(hr_proc *proc, size_t size);
// The most that hr_proc_take() can give.
size_t hr_proc_room(const hr_proc *proc);

// The path of one of the process's files, valid until the next call on `proc`.
const char *hr_proc_path(hr_proc *proc, const char *name);

// Each returns a file's text, valid until the next read or take, or "" and sets `error`.
char *hr_proc_read_path(hr_proc *proc, const char *path);
char *hr_proc_read_system(hr_proc *proc, const char *name); // as "sys/kernel/pid_max"
char *hr_proc_read(hr_proc *proc, const char *name);        // the process's, as "limits"
char *hr_proc_read_thread(hr_proc *proc, int tid, const char *name);

// Calls `visit` for each entry of a folder whose name is a number, until it returns false. Returns
// 0, or a negated errno.
int hr_proc_each_number(const char *path, bool (*visit)(int number, void *), void *context);

// Copies bytes out of the process. False unless all of them could be read.
bool hr_proc_peek(const hr_proc *proc, hr_word address, void *into, size_t size);
// An unsigned number of `size` bytes, at most a word, in the process; 0 if it cannot be read.
hr_word hr_proc_peek_number(const hr_proc *proc, hr_word address, size_t size);
// The same for the pointer-sized word that lies `index` words from `address`.
hr_word hr_proc_peek_word(const hr_proc *proc, hr_word address, int index);

// What follows `label` on the first line of `text` that starts with it, or "".
const char *hr_proc_after(const char *text, const char *label);
// The number, decimal or 0x, after `skip` blank-separated words of a line, or HR_UNKNOWN.
hr_word hr_proc_number(const char *text, unsigned skip);
// The first number after `label`.
hr_word hr_proc_field(const char *text, const char *label);
