// Hashes of code and constants that do not depend on how a dex file numbers its strings and types.
#pragma once

#include "dex/dex_file.h"

// Of a method's instructions and exception handlers, without its debug information.
uint64_t hr_code_fingerprint(const struct hr_dex *dex, uint32_t code_offset);

// Of a class's flags, its direct supertypes and the initial values of its static fields.
uint64_t hr_declaration_fingerprint(const struct hr_dex *dex, struct hr_dex_class class);
