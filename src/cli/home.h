// Where the rest of Headroom is: ../lib/headroom from this program, wherever the two were put.
#pragma once

#include <limits.h>
#include <stdbool.h>

// False, after an error message, if it is not there.
bool hr_find_home(char folder[PATH_MAX]);
