#include "dex/mapping.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define ARROW " -> "

// The line before, if that was a method with a range of line numbers.
struct previous {
  const char *range, *shrunk;
};

// "app.Item -> a.b:"
static bool parse_class(struct hr_mapping *mapping, const char *source, char *shrunk) {
  size_t length = strlen(shrunk);
  if (length < 2 || shrunk[length - 1] != ':') return false;
  shrunk[length - 1] = '\0';
  hr_index_add(&mapping->by_shrunk_name, hr_hash_text(shrunk), (uint32_t)mapping->classes.count);
  HR_PUSH(mapping->classes,
          (struct hr_mapped_class){source, shrunk, mapping->members.count, 0, false});
  return true;
}

// "int count -> a", or "3:5:void add(int):10:12 -> b". A run of lines with one range is a stack of
// methods that R8 inlined, and the last of them is the method itself.
static bool parse_member(struct hr_mapping *mapping, char *left, const char *shrunk,
                         struct previous *previous) {
  char *name = strchr(left, ' ');
  if (name == NULL || mapping->classes.count == 0) return false;
  *name++ = '\0';
  char *parameters = strchr(name, '(');
  if (parameters) {
    *parameters++ = '\0';
    char *close = strchr(parameters, ')');
    if (close == NULL) return false;
    *close = '\0';
  }
  char *range_end = strrchr(left, ':');
  if (range_end) *range_end = '\0';
  const char *dot = strrchr(name, '.'); // a method that was moved here has its old class in front
  struct hr_mapped_member member = {shrunk, dot ? dot + 1 : name, parameters};
  bool is_same_stack = range_end && previous->range && strcmp(left, previous->range) == 0 &&
                       strcmp(shrunk, previous->shrunk) == 0;
  *previous = (struct previous){range_end ? left : NULL, shrunk};
  if (is_same_stack) {
    mapping->members.items[mapping->members.count - 1] = member;
  } else {
    HR_PUSH(mapping->members, member);
    mapping->classes.items[mapping->classes.count - 1].member_count++;
  }
  return true;
}

static bool parse_line(struct hr_mapping *mapping, char *line, struct previous *previous) {
  line += strspn(line, " \t");
  char *end = line + strlen(line);
  while (end > line && isspace((unsigned char)end[-1])) *--end = '\0';
  if (line == end || *line == '#') return true;
  char *arrow = strstr(line, ARROW);
  if (arrow == NULL) return false;
  *arrow = '\0';
  if (end[-1] != ':') return parse_member(mapping, line, arrow + strlen(ARROW), previous);
  *previous = (struct previous){0};
  return parse_class(mapping, line, arrow + strlen(ARROW));
}

size_t hr_mapping_parse(struct hr_mapping *mapping, char *text) {
  struct previous previous = {0};
  for (size_t number = 1; text; number++) {
    char *line = text, *end = line + strcspn(line, "\r\n");
    text = *end ? end + 1 + (end[0] == '\r' && end[1] == '\n') : NULL;
    *end = '\0';
    if (!parse_line(mapping, line, &previous)) return number;
  }
  return 0;
}

void hr_mapping_free(struct hr_mapping *mapping) {
  free(mapping->classes.items);
  free(mapping->members.items);
  hr_index_clear(&mapping->by_shrunk_name);
}

const struct hr_mapped_class *hr_mapping_class(const struct hr_mapping *mapping,
                                               const char *shrunk) {
  if (mapping == NULL) return NULL;
  const struct hr_index_entry *entry =
      hr_index_find(&mapping->by_shrunk_name, hr_hash_text(shrunk), NULL);
  return entry ? &mapping->classes.items[entry->value] : NULL;
}

// Namesakes stay in the order of the text.
static int by_shrunk_name(const void *left, const void *right) {
  const struct hr_mapped_member *a = left, *b = right;
  int order = strcmp(a->shrunk, b->shrunk);
  return order ? order : HR_COMPARE(a->shrunk, b->shrunk);
}

// The position of the class's first member whose shrunk name is not below `shrunk`.
static size_t first_named(const struct hr_mapping *mapping, const struct hr_mapped_class *class,
                          const char *shrunk) {
  size_t low = class->first_member, high = low + class->member_count;
  if (!class->is_sorted && low < high) {
    qsort(&mapping->members.items[low], high - low, sizeof *mapping->members.items, by_shrunk_name);
    mapping->classes.items[class - mapping->classes.items].is_sorted = true;
  }
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (strcmp(mapping->members.items[middle].shrunk, shrunk) < 0) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

const char *hr_mapping_member(const struct hr_mapping *mapping, const struct hr_mapped_class *class,
                              const char *shrunk, const char *parameters) {
  // R8 may drop or reorder parameters, so a name that only one member has is enough.
  const char *only = NULL;
  bool is_ambiguous = false;
  size_t end = class->first_member + class->member_count;
  for (size_t i = first_named(mapping, class, shrunk); i < end; i++) {
    const struct hr_mapped_member *member = &mapping->members.items[i];
    if (strcmp(member->shrunk, shrunk) != 0) break;
    if (!member->parameters != !parameters) continue;
    if (parameters && strcmp(member->parameters, parameters) == 0) return member->source;
    is_ambiguous |= only && strcmp(only, member->source) != 0;
    only = member->source;
  }
  return is_ambiguous ? NULL : only;
}
