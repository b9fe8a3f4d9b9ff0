// An intrusive, circular, doubly linked list. A link that is in no list points to itself.
#pragma once

#include <stdbool.h>

typedef struct hr_link {
  struct hr_link *next, *previous;
} hr_link;

static inline void hr_list_init(hr_link *list) { list->next = list->previous = list; }

static inline bool hr_list_empty(const hr_link *list) { return list->next == list; }

static inline void hr_list_remove(hr_link *link) {
  link->previous->next = link->next;
  link->next->previous = link->previous;
  hr_list_init(link);
}

// Takes `link` out of its list and makes it the last of `list`.
static inline void hr_list_move(hr_link *link, hr_link *list) {
  hr_list_remove(link);
  *link = (hr_link){list, list->previous};
  list->previous->next = link;
  list->previous = link;
}

// Empties `from` onto the end of `list`.
static inline void hr_list_move_all(hr_link *from, hr_link *list) {
  if (hr_list_empty(from)) return;
  from->next->previous = list->previous;
  list->previous->next = from->next;
  from->previous->next = list;
  list->previous = from->previous;
  hr_list_init(from);
}
