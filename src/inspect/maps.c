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

static bool take_hex(cursor *text, uint64_t *value) {
  const char *first = text->at;
  for (*value = 0; text->at < text->end; text->at++) {
    int lower = *text->at | 0x20;
    if (*text->at >= '0' && *text->at <= '9') {
      *value = *value << 4 | (uint64_t)(*text->at - '0');
    } else if (lower >= 'a' && lower <= 'f') {
      *value = *value << 4 | (uint64_t)(lower - 'a' + 10);
    } else {
      break;
    }
  }
  return text->at > first && text->at - first <= 16;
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
  if (take(text, 'p')) return true;
  *access |= HR_MAP_SHARED;
  return take(text, 's');
}

bool hr_maps_parse_line(const char *line, size_t length, hr_mapping *mapping) {
  cursor text = {line, line + length};
  uint64_t unused;
  if (!take_hex(&text, &mapping->start) || !take(&text, '-') || !take_hex(&text, &mapping->end) ||
      !take(&text, ' ') || !take_access(&text, &mapping->access) || !take(&text, ' ') ||
      !take_hex(&text, &unused) || !take(&text, ' ') || !take_hex(&text, &unused) ||
      !take(&text, ':') || !take_hex(&text, &unused) || !take(&text, ' ')) {
    return false;
  }
  while (text.at < text.end && *text.at != ' ') text.at++; // the inode
  while (take(&text, ' ')) continue;
  mapping->name = text.at;
  mapping->name_length = (size_t)(text.end - text.at);
  return mapping->start < mapping->end;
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
