#include "inspect/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/sys.h"

enum { TEXT_ROOM = 4096, ALIGNMENT = 8 };

size_t hr_proc_room(const hr_proc *proc) {
  size_t left = (size_t)(proc->end - proc->unused);
  return left > TEXT_ROOM + ALIGNMENT ? left - TEXT_ROOM - ALIGNMENT : 0;
}

void *hr_proc_take(hr_proc *proc, size_t size) {
  if (size > hr_proc_room(proc)) return NULL;
  char *taken = proc->unused + -(uintptr_t)proc->unused % ALIGNMENT;
  proc->unused = taken + size;
  return memset(taken, 0, size);
}

const char *hr_proc_path(hr_proc *proc, const char *name) {
  snprintf(proc->path, sizeof proc->path, "%s/%d/%s", proc->root, proc->live_tid, name);
  return proc->path;
}

static char *read_at(hr_proc *proc, long folder, const char *path) {
  enum { NULS = 2 }; // so that a list of strings, such as environ, ends too
  char *end = proc->unused;
  long fd = hr_syscall(SYS_openat, folder, path, O_RDONLY | O_CLOEXEC), got = fd;
  if (fd >= 0) {
    while ((got = hr_sys_read(fd, end, (size_t)(proc->end - end) - NULS)) > 0) end += got;
    hr_sys_close(fd);
  }
  proc->error = (int)-got;
  memset(got < 0 ? proc->unused : end, 0, NULS);
  return proc->unused;
}

char *hr_proc_read_path(hr_proc *proc, const char *path) { return read_at(proc, AT_FDCWD, path); }

char *hr_proc_read_system(hr_proc *proc, const char *name) {
  snprintf(proc->path, sizeof proc->path, "%s/%s", proc->root, name);
  return hr_proc_read_path(proc, proc->path);
}

char *hr_proc_read(hr_proc *proc, const char *name) {
  return hr_proc_read_path(proc, hr_proc_path(proc, name));
}

char *hr_proc_read_thread(hr_proc *proc, int tid, const char *name) {
  snprintf(proc->path, sizeof proc->path, "%d/%s", tid, name);
  return read_at(proc, proc->tasks, proc->path);
}

int hr_proc_each_number(const char *path, bool (*visit)(int number, void *), void *context) {
  enum { LENGTH_AT = 16, NAME_AT = 19 }; // in the kernel's linux_dirent64
  long fd = hr_sys_open(path), got = 0;
  if (fd < 0) return (int)fd;
  _Alignas(uint64_t) char entries[1024] = {0};
  bool wanted = true;
  while (wanted && (got = hr_syscall(SYS_getdents64, fd, entries, sizeof entries)) > 0) {
    uint16_t length;
    for (const char *entry = entries; wanted && entry < entries + got; entry += length) {
      memcpy(&length, entry + LENGTH_AT, sizeof length);
      hr_word number = hr_proc_number(entry + NAME_AT, 0);
      if (number <= INT32_MAX) wanted = visit((int)number, context);
    }
  }
  hr_sys_close(fd);
  return got < 0 ? (int)got : 0;
}

bool hr_proc_peek(const hr_proc *proc, hr_word address, void *into, size_t size) {
  uintptr_t local[] = {(uintptr_t)into, size}, remote[] = {address, size}; // iovecs
  return hr_syscall(SYS_process_vm_readv, proc->memory_tid, local, 1, remote, 1, 0) == (long)size;
}

hr_word hr_proc_peek_number(const hr_proc *proc, hr_word address, size_t size) {
  hr_word number = 0; // every supported processor is little-endian
  return hr_proc_peek(proc, address, &number, size) ? number : 0;
}

hr_word hr_proc_peek_word(const hr_proc *proc, hr_word address, int index) {
  return hr_proc_peek_number(proc, address + (hr_word)index * HR_WORD_SIZE(proc),
                             HR_WORD_SIZE(proc));
}

const char *hr_proc_after(const char *text, const char *label) {
  for (const char *found = text; (found = strstr(found, label)) != NULL; found++) {
    if (found == text || found[-1] == '\n') return found + strlen(label);
  }
  return "";
}

hr_word hr_proc_number(const char *text, unsigned skip) {
  for (;; skip--) {
    while (*text == ' ' || *text == '\t') text++;
    if (skip == 0) break;
    while ((unsigned char)*text > ' ') text++;
  }
  if (*text < '0' || *text > '9') return HR_UNKNOWN;
  unsigned long long number = strtoull(text, NULL, text[1] == 'x' ? 16 : 10);
  return number < HR_UNKNOWN ? (hr_word)number : HR_UNKNOWN;
}

hr_word hr_proc_field(const char *text, const char *label) {
  return hr_proc_number(hr_proc_after(text, label), 0);
}
