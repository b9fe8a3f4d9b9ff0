// Redirects other libraries' calls in a running process, by rewriting the slots that they call
// through. Libraries that load later are patched too: see loads.h for when.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { HR_GOT_MAX_HOOKS = 29 };
typedef uint32_t hr_got_set; // bit i stands for hook i

struct hr_got_hook {
  const char *name;
  void (*handler)(void); // called as lanes.h says
  const char *library;   // only in files whose name starts so; NULL for all but libc
  bool in_libc;          // in libc's calls to itself as well
  // If set, the slot gets the handler itself, with the function's own signature, and *bare the
  // place to go on to. Such a hook cannot chain, so it leaves another hooker's slots alone.
  uintptr_t *bare;
};

struct hr_got_report {
  unsigned libraries, patched;
  unsigned chained;             // of those patched, how many lead to another hooker
  unsigned missed;              // slots that could not be written, or got no lane
  hr_got_set in_vital, in_libc; // the hooks that are in place in these two libraries
};

// Names the hooks, once, before any other call here. The slots of the library whose name starts
// with `vital` are served first if lanes run short. `loaded` is as in loads.h. It patches nothing.
void hr_got_define(const struct hr_got_hook *hooks, size_t count, const char *vital,
                   void (*loaded)(void));

// The function that the loader binds hook i's name to, or 0.
uintptr_t hr_got_definition(size_t hook);

// Makes `wanted` the hooks that are in place, in every library but this one; none, to remove them
// all. A slot that another hooker holds is chained to, and given back on removal. One that another
// hooker has taken from us is left to it, so a handler must work after its removal. Callers take
// turns.
struct hr_got_report hr_got_apply(hr_got_set wanted);

// Patches the libraries that have loaded since the last look. Any thread may call it at any time,
// except from a handler for a call that the loader may make. False if there can be none.
bool hr_got_refresh(void);
