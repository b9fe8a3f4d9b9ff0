// Finds a governed process's board from outside.
#include <string.h>

#include "inspect/governed.h"

// A program that links the library and also runs under `headroom run` has two boards, one unused.
static bool is_live_board(const hr_proc *proc, hr_word at) {
  char magic[HR_BOARD_MAGIC_SIZE];
  return hr_proc_peek(proc, at, magic, HR_BOARD_MAGIC_SIZE) &&
         memcmp(magic, HR_BOARD_MAGIC, HR_BOARD_MAGIC_SIZE) == 0 &&
         hr_proc_peek_word(proc, at + HR_BOARD_MAGIC_SIZE, HR_AT_BOARD) == at &&
         hr_proc_peek_number(proc, hr_proc_peek_word(proc, at + HR_BOARD_MAGIC_SIZE, HR_AT_STARTED),
                             sizeof(hr_word)) != 0;
}

hr_word hr_board_find_in(const hr_proc *proc, hr_range range) {
  enum { CHUNK = 1024, STEP = 4 };
  char chunk[CHUNK];
  for (hr_word at = (hr_word)range.start;
       at - range.start < range.size && hr_proc_peek(proc, at, chunk, CHUNK); at += CHUNK) {
    for (size_t i = 0; i < CHUNK; i += STEP) {
      if (memcmp(chunk + i, HR_BOARD_MAGIC, STEP) == 0 && is_live_board(proc, at + i))
        return at + i;
    }
  }
  return 0;
}
