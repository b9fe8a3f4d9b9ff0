#include "hook/got/memory.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/mman.h>

#include "os/pages.h"
#include "os/sys.h"

// futex is the one call that every sandbox allows and that reads or writes a word of our choice.
// Nobody waits on these words, so the only effect is the error.
bool hr_got_readable(uintptr_t address) {
  uint32_t other = 0;
  uintptr_t word = address & ~(uintptr_t)(sizeof other - 1);
  return hr_syscall(SYS_futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, &other, 0) != -EFAULT;
}

// -EFAULT if the slot is read-only.
static long try_store(const uintptr_t *slot) {
  uint32_t other = 0;
  int add_nothing = FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0);
  return hr_syscall(SYS_futex, &other, FUTEX_WAKE_OP_PRIVATE, 0, 0, slot, add_nothing);
}

static bool protect(uintptr_t page, int access) {
  return hr_pages_protect(page, hr_page_size(), access);
}

// The kernel is asked, not the program headers: another hooker may have left the page writable, and
// count on that.
bool hr_got_write(struct hr_got_writer *writer, uintptr_t *slot, uintptr_t expected,
                  uintptr_t value) {
  uintptr_t page = hr_page_down((uintptr_t)slot);
  if (page != writer->page) {
    hr_got_writer_close(writer);
    long trial = try_store(slot);
    bool closed = trial == -EFAULT; // after any other error, closing it might be wrong
    if (closed ? !protect(page, PROT_READ | PROT_WRITE) : trial < 0) return false;
    *writer = (struct hr_got_writer){page, closed};
  }
  return __atomic_compare_exchange_n(slot, &expected, value, false, __ATOMIC_RELEASE,
                                     __ATOMIC_RELAXED);
}

void hr_got_writer_close(struct hr_got_writer *writer) {
  if (writer->opened) protect(writer->page, PROT_READ);
  *writer = (struct hr_got_writer){0};
}
