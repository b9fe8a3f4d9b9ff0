// Any text, as an address map.
#include <stdlib.h>
#include <string.h>

#include "inspect/address_space.h"

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  hr_address_space space = {0};
  for (const char *end; (end = memchr(data, '\n', size)) != NULL; data = end + 1) {
    hr_mapping mapping;
    if (hr_maps_parse_line(data, (size_t)(end - data), &mapping)) {
      hr_address_space_add(&space, &mapping);
    }
    size -= (size_t)(end + 1 - data);
  }
  hr_address_space_finish(&space);
  if (space.free > space.ceiling || space.largest_free[0].size > space.free) abort();
  return 0;
}
