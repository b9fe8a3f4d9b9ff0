// Families: the threads that do one job, and are sized alike.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "governor/creator.h"
#include "governor/list.h"
#include "governor/policy.h"
#include "governor/watch.h"

// A family of fewer members than this gives little, and shows little of how deep they go.
enum { HR_CROWD = 16 };
enum { HR_MOST_FAMILIES = 256, HR_FAMILY_NAME_SIZE = 64 };

// What the profile keeps of a family.
typedef struct {
  size_t peak;       // its high-water mark, runaway recursion aside
  size_t overflowed; // the shrunk stack that a member outgrew, or 0
  uint32_t most_members;
  bool ran_away;         // a member used up a full-size stack
  _Atomic bool recorded; // the overflow has been saved
} hr_family_use;

typedef struct hr_family {
  hr_creator creator;
  hr_asked asked;
  const hr_rule *rule;
  hr_policy policy;
  char name[HR_FAMILY_NAME_SIZE]; // of a runtime's threads, with digits folded; otherwise empty
  char label[16];                 // the last name that a native member was given, folded

  size_t members;   // alive
  bool has_crowded; // it has had HR_CROWD members at once
  size_t shrunk;    // alive, with less than the full span
  size_t unjoined;  // exited, and neither joined nor detached
  size_t records;   // hr_threads that point here
  uint64_t created, trims;
  hr_watch watch;
  size_t peak;  // the most stack that a member is known to have used
  size_t needs; // the usable stack that no member may go below
  hr_family_use use;

  // The span that members are trimmed to, and that new ones start with.
  size_t level;
  // The members that may be trimmed are each in one of these.
  hr_link above;   // larger than the level, as far as is known
  hr_link settled; // no larger
  hr_link resting; // were busy when last tried
  uint64_t rest_until;
} hr_family;

// Mapped with the first family, since most processes never start a thread. It never moves.
extern hr_family *hr_families;
extern size_t hr_family_count;

// Finds or adds the family of a thread called `name`, which is empty for a native one. When there
// are too many, names no longer divide them, and then creators do not; NULL if there are too many
// even so.
hr_family *hr_family_find(const hr_creator *creator, const hr_asked *asked, const hr_rule *rule,
                          const char *name);

// Forgets its members, and nothing else.
void hr_family_clear(hr_family *family);

// A member has used `used` bytes, and every member must keep at least `needs`.
void hr_family_note_use(hr_family *family, size_t used, size_t needs);

// The least span that a member may have.
size_t hr_family_floor(const hr_family *family);
// The next span down from `span`: about half of it, but no less than the floor and no more than
// `span`.
size_t hr_family_halve(const hr_family *family, size_t span);
// Does nothing unless `level` is lower than the present one.
void hr_family_lower_level(hr_family *family, size_t level);
// The guard of a member whose span is `span`.
size_t hr_family_guard(const hr_family *family, size_t span);

// The family with the most members after `previous`, or the first if that is NULL. Ends with NULL.
hr_family *hr_family_next_largest(const hr_family *previous);

// What people should call it: its name, or else its label, or else its library.
const char *hr_family_title(const hr_family *family);
