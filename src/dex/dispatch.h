// Where a virtual or interface call lands, for a receiver of a known class.
#pragma once

#include "dex/lineage.h"

// The method that runs for that signature on the first class of `receiver`, or NULL if no artifact
// has it.
struct hr_member *hr_dispatch(const struct hr_lineage *receiver, uint64_t signature);

// Whether the receiver can be of `type`, which no artifact defines. Beyond the platform types that
// it names, that is an estimate: any type of their packages, and the common base types.
bool hr_may_be(const struct hr_lineage *receiver, const char *type, bool type_is_interface);
