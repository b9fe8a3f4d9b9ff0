// How two definitions of one class differ.
#pragma once

#include "dex/lineage.h"

enum hr_difference { HR_IDENTICAL, HR_BODIES_DIFFER, HR_WINNER_LACKS_MEMBER };

struct hr_comparison {
  enum hr_difference difference;
  const struct hr_member *member; // an example, or NULL if only the declarations differ
};

// A member counts as lacking if other classes could use it, and the winner neither declares it nor
// inherits it from a class in `loader`.
struct hr_comparison hr_compare_classes(struct hr_class *shadowed, struct hr_class *winner,
                                        struct hr_search_path loader);
