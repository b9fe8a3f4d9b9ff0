// The numbers that describe a process, and what is known of it in advance.
//
// The library only ever looks at its own process, and saying so lets the compiler leave out much
// of this folder's code.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef size_t hr_word;

// A number that could not be read, or a limit that is not set or is out of reach.
#define HR_UNKNOWN SIZE_MAX

// An hr_address is wide enough for any map that is read: the command line reads other machines'.
#ifdef HR_LIBRARY
typedef uintptr_t hr_address;
#define HR_IN_LIBRARY 1
#define HR_IS_SELF(proc) ((void)(proc), 1)
#define HR_WORD_SIZE(proc) ((void)(proc), (unsigned)sizeof(hr_word))
#else
typedef uint64_t hr_address;
#define HR_IN_LIBRARY 0
#define HR_IS_SELF(proc) ((proc)->is_self)
#define HR_WORD_SIZE(proc) ((proc)->word_size)
#endif

#if defined(HR_LIBRARY) && defined(__ANDROID__)
#define HR_IN_APP 1
#else
#define HR_IN_APP 0
#endif
