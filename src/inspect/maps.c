#include "inspect/maps.h"

#include <string.h>

#include "os/sys.h"

typedef struct {
  const char *at, *end;
} cursor;

static bool take(cursor *text, char wanted) {
  if (text->at == text->end || *text->at != wanted) return false;
  text->at++;
  return true;
}

static bool take_hex(cursor *text, hr_address *value) {
  const char *first = text->at;
  for (*value = 0; text->at < text->end; text->at++) {
    int lower = *text->at | 0x20;
    if (*text->at >= '0' && *text->at <= '9') {
      *value = *value << 4 | (hr_address)(*text->at - '0');
    } else if (lower >= 'a' && lower <= 'f') {
      *value = *value << 4 | (hr_address)(lower - 'a' + 10);
    } else {
      break;
    }
  }
  return text->at > first && text->at - first <= 16;
}

static bool take_blanks(cursor *text) {
  const char *first = text->at;
  while (take(text, ' ') || take(text, '\t')) continue;
  return text->at > first;
}

// Tombstones of 64-bit processes write an apostrophe between the halves.
static bool take_address(cursor *text, hr_address *address) {
  if (!take_hex(text, address)) return false;
  if (HR_IN_LIBRARY || !take(text, '\'')) return true;
  uint64_t high = *address;
  if (!take_hex(text, address)) return false;
  *address |= (hr_address)(high << 32);
  return true;
}

static bool take_access(cursor *text, unsigned *access) {
  *access = 0;
  for (unsigned i = 0; i < 3; i++) {
    if (take(text, "rwx"[i])) {
      *access |= 1U << i;
    } else if (!take(text, '-')) {
      return false;
    }
  }
  return true;
}

// The offset, device and inode.
static bool take_kernel_columns(cursor *text) {
  hr_address unused;
  if (!take_blanks(text) || !take_hex(text, &unused) || !take_blanks(text) ||
      !take_hex(text, &unused) || !take(text, ':') || !take_hex(text, &unused) ||
      !take_blanks(text)) {
    return false;
  }
  while (text->at < text->end && *text->at >= '0' && *text->at <= '9') text->at++;
  take_blanks(text);
  return true;
}

// The offset and size; before Android 6, one or neither. A load bias is no name.
static bool take_dump_columns(cursor *text) {
  if (!take_blanks(text) && text->at < text->end) return false;
  for (int i = 0; i < 2; i++) {
    cursor column = *text;
    hr_address unused;
    if (take_hex(&column, &unused) && (take_blanks(&column) || column.at == column.end)) {
      *text = column;
    }
  }
  if (take(text, '(')) text->at = text->end;
  return true;
}

bool hr_maps_parse_line(const char *line, size_t length, hr_mapping *mapping) {
  enum { PAGE_MASK = 0xfff };
  cursor text = {line, line + length};
  // An arrow marks the fault address.
  if (!HR_IN_LIBRARY && length > 4 && memcmp(line, "--->", 4) == 0) text.at += 4;
  take_blanks(&text);
  if (!take_address(&text, &mapping->start) || !take(&text, '-') ||
      !take_address(&text, &mapping->end) || !take_blanks(&text) ||
      !take_access(&text, &mapping->access)) {
    return false;
  }
  if (take(&text, 's')) mapping->access |= HR_MAP_SHARED;
  if ((mapping->access & HR_MAP_SHARED) || take(&text, 'p')) {
    if (!take_kernel_columns(&text)) return false;
  } else {
    if (HR_IN_LIBRARY || !take_dump_columns(&text)) return false;
    if ((mapping->end & PAGE_MASK) == PAGE_MASK) mapping->end++; // tombstones give the last byte
  }
  mapping->name = text.at;
  mapping->name_length = (size_t)(text.end - text.at);
  return mapping->start < mapping->end;
}

bool hr_mapping_is_named(const hr_mapping *mapping, const char *part) {
  return memmem(mapping->name, mapping->name_length, part, strlen(part)) != NULL;
}

int hr_maps_each(const char *path, bool (*visit)(const hr_mapping *, void *), void *context) {
  long fd = hr_sys_open(path);
  if (fd < 0) return (int)fd;
  char buffer[1024];
  size_t held = 0;
  bool wanted = true, in_cut_line = false;
  long got = 0;
  while (wanted && (got = hr_sys_read(fd, buffer + held, sizeof buffer - held)) > 0) {
    const char *line = buffer, *end = buffer + held + got;
    while (wanted) {
      const char *newline = memchr(line, '\n', (size_t)(end - line));
      if (newline == NULL && (size_t)(end - line) < sizeof buffer) break;
      hr_mapping mapping;
      if (!in_cut_line &&
          hr_maps_parse_line(line, (size_t)((newline ? newline : end) - line), &mapping)) {
        wanted = visit(&mapping, context);
      }
      in_cut_line = newline == NULL;
      line = newline ? newline + 1 : end;
    }
    held = (size_t)(end - line);
    memmove(buffer, line, held);
  }
  hr_sys_close(fd);
  return got < 0 ? (int)got : 0;
}
