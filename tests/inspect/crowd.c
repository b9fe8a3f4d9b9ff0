// A preload that crowds any program's address space. MAPPINGS_LEFT=N fills the mapping table but
// for N entries, BALLAST_MB=N reserves that much, and HOLES_MB=N leaves that much in small holes.
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { PAGE = 4096, MB = 1 << 20 };

static size_t setting(const char *name) {
  const char *text = getenv(name);
  return text ? strtoul(text, NULL, 10) : 0;
}

static char *reserve(size_t size) {
  char *start = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) abort();
  return start;
}

static void fill_table(size_t left) {
  char text[16];
  FILE *file = fopen("/proc/sys/vm/max_map_count", "r");
  if (file == NULL || fgets(text, sizeof text, file) == NULL) abort();
  fclose(file);
  size_t pages = strtoul(text, NULL, 10) - left;
  char *start = reserve(pages * PAGE);
  for (size_t page = 0; page < pages; page += 2) mprotect(start + page * PAGE, PAGE, PROT_READ);
}

__attribute__((constructor)) static void crowd(void) {
  if (setting("MAPPINGS_LEFT")) fill_table(setting("MAPPINGS_LEFT"));
  size_t holes = 2 * setting("HOLES_MB");
  char *start = holes ? reserve(holes * MB) : NULL;
  for (size_t mb = 0; mb < setting("BALLAST_MB"); mb += 100) reserve(100 * MB);
  for (size_t i = 0; i < holes; i++) munmap(start + i * MB, MB / 2);
}
