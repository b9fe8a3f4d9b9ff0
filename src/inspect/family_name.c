#include "inspect/family_name.h"

#include <stdbool.h>
#include <string.h>

void hr_family_name(const char *name, char *family, size_t size) {
  static const char zero_width_space[] = "\xe2\x80\x8b";
  size_t length = 0;
  bool in_number = false;
  while (*name != '\0' && length + 1 < size) {
    if (*name == *zero_width_space &&
        strncmp(name, zero_width_space, sizeof zero_width_space - 1) == 0) {
      name += sizeof zero_width_space - 1;
      continue;
    }
    bool digit = *name >= '0' && *name <= '9';
    if (!digit) family[length++] = *name;
    if (digit && !in_number) family[length++] = '#';
    in_number = digit;
    name++;
  }
  family[length] = '\0';
}
